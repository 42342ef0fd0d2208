"""Local stand-ins for the repositories that Bazel would download before any build."""

def _files_repository_impl(ctx):
    for path, content in ctx.attr.files.items():
        ctx.file(path, content)

_files_repository = repository_rule(
    implementation = _files_repository_impl,
    attrs = {"files": attr.string_dict(doc = "From a path to its content.")},
)

def _native_rules(package, rules):
    forward = "def {0}(**kwargs):\n    native.{0}(**kwargs)\n"
    return {
        package + "/BUILD.bazel": "",
        package + "/defs.bzl": "\n".join([forward.format(rule) for rule in rules]),
    }

_COVERAGE_BUILD = """
package(default_visibility = ["//visibility:public"])

sh_binary(name = "coverage_report_generator", srcs = ["nothing.sh"])

sh_binary(name = "lcov_merger", srcs = ["nothing.sh"])
"""

def stand_in_repositories():
    """Defines each stand-in, unless the workspace already has the real repository."""
    repositories = {
        "remote_coverage_tools": {"BUILD.bazel": _COVERAGE_BUILD, "nothing.sh": "#!/bin/sh\n"},
        "rules_cc": _native_rules(
            "cc",
            ["cc_binary", "cc_library", "cc_test", "cc_toolchain", "cc_toolchain_suite"],
        ),
        "rules_java": _native_rules(
            "java",
            ["java_binary", "java_import", "java_runtime", "java_toolchain"],
        ),
    }
    for name, files in repositories.items():
        if not native.existing_rule(name):
            _files_repository(name = name, files = files)
