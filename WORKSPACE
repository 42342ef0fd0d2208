workspace(name = "tenure")

load("//tools/bazel:deps.bzl", "tenure_dependencies")

tenure_dependencies()
