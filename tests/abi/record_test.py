#!/usr/bin/env python3
"""Changes a small API in each way that matters, and checks what record.py says."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMPILER = sys.argv.pop(1)
HEADERS = {
    "include/tenure/tenure.h": """
#define TENURE_PATHS_VERSION 1
extern "C" {
typedef enum tenure_kind { TENURE_A, TENURE_B } tenure_kind;
typedef struct tenure_error { int code; char text[12]; } tenure_error;
typedef struct tenure_host { long first; bool last; } tenure_host;
typedef void (*tenure_callback)(void* context);
int tenure_open(const tenure_host* host, long bytes);
void tenure_close(void);
}
""",
    "include/tenure/internal/layout.h": """
namespace tenure::internal {
inline constexpr int kHeaderTypeShift = 16;
struct MutatorState { long top; long limit; };
}
""",
}

# What is replaced, by what, and the complaint.
BREAKS = [
    ("long bytes", "int bytes", "function tenure_open was"),
    ("void tenure_close(void);", "", "function tenure_close is gone"),
    ("void tenure_close(void);", "inline void tenure_close() {}", "function tenure_close is gone"),
    ("void* context", "void* context, int", "typedef tenure_callback was"),
    ("TENURE_A,", "TENURE_A, TENURE_C,", "constant TENURE_B was `1` and is `2`"),
    ("VERSION 1", "VERSION 2", "constant TENURE_PATHS_VERSION was"),
    ("text[12];", "text[12]; int more;", "size tenure_error was `16` and is `20`"),
    ("bool last;", "bool last; bool more;", "tenure_host.more is new and within the old size"),
    ("Shift = 16", "Shift = 17", "constant kHeaderTypeShift was `16` and is `17`"),
    ("long top; long limit;", "long limit; long top;", "member MutatorState.top was"),
    ("int code;", "int code : 3;", "Cannot read the headers: tenure_error.code: bit-fields"),
    ("long bytes", "lung bytes", "Cannot read the headers"),
]
ADDITIONS = [
    ("TENURE_B", "TENURE_B, TENURE_C"),
    ("bool last;", "bool last; long more;"),
    ("long limit;", "long limit; bool more;"),
    ("void tenure_close(void);", "void tenure_close(void); void tenure_more(void);"),
]


class RecordTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("include/tenure/internal", "tests/abi"):
            (self.root / folder).mkdir(parents=True)
        self.write_headers([])
        self.assertEqual(self.complaint(), "")

    def write_headers(self, changes: list[tuple[str, str]]) -> None:
        for path, text in HEADERS.items():
            for old, new in changes:
                text = text.replace(old, new)
            (self.root / path).write_text(text, encoding="utf-8")

    def complaint(self, *flags: str) -> str:
        script = Path(__file__).with_name("record.py")
        result = subprocess.run([sys.executable, script, f"--root={self.root}", *flags, COMPILER],
                                capture_output=True, text=True)
        self.assertEqual(result.returncode != 0, result.stderr != "", result.stderr)
        return result.stderr

    def test_each_break_is_named(self) -> None:
        for old, new, complaint in BREAKS:
            with self.subTest(complaint):
                self.write_headers([(old, new)])
                self.assertIn(complaint, self.complaint("--check"))

    def test_a_break_cannot_be_recorded(self) -> None:
        self.write_headers([BREAKS[0][:2]])
        self.assertIn("break programs", self.complaint())
        self.assertIn("break programs", self.complaint("--check"))

    def test_additions_pass_once_recorded(self) -> None:
        self.write_headers(ADDITIONS)
        self.assertIn("additions are compatible", self.complaint("--check"))
        self.assertEqual(self.complaint(), "")
        self.assertEqual(self.complaint("--check"), "")


if __name__ == "__main__":
    unittest.main()
