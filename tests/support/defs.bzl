"""Rules for the directed tests."""

load("@rules_cc//cc:defs.bzl", "cc_test")

def heap_test(name, size = "small", headers = [], **kwargs):
    """A GoogleTest program, from NAME.cc, `headers` and the shared fixtures."""
    cc_test(
        name = name,
        size = size,
        srcs = [name + ".cc"] + headers,
        deps = ["//tests/support"],
        **kwargs
    )

def compiler_test(name, sources = []):
    """Runs NAME.sh with the compiler in use and then `sources`, beside the public headers."""
    native.sh_test(
        name = name,
        size = "small",
        srcs = [name + ".sh"],
        args = ["$(CC)"] + ["$(rootpath %s)" % source for source in sources],
        data = ["//:public_headers"] + sources,
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
