#!/usr/bin/env python3
"""Follows the leak hunt of docs/debugging.md, and reads its files with a real JSON parser."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path.cwd()
sys.path.insert(0, str(ROOT / "tools/inspect"))
samples = importlib.import_module("samples")
check_snapshot = importlib.import_module("check_snapshot")
PROGRAM = (ROOT / "examples/lox/programs/leak.lox").read_text()


class LeakTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.census = self.folder / "leak.census"

    def lox(self, source, mode="generational"):
        (self.folder / "program.lox").write_text(source)
        return subprocess.check_output(
            [ROOT / "examples/lox/lox", "program.lox"],
            cwd=self.folder,
            env={**os.environ, "TENURE_OPTIONS": f"mode={mode}"},
            text=True,
        )

    def snapshot_rows(self):
        snapshot = json.loads((self.folder / "leak.heapsnapshot").read_text())
        header, nodes = snapshot["snapshot"], snapshot["nodes"]
        fields = header["meta"]["node_fields"]
        names, sizes, edge_counts = (
            nodes[fields.index(field)::len(fields)] for field in ("name", "self_size", "edge_count")
        )
        self.assertEqual(len(names), header["node_count"])
        self.assertEqual(sum(edge_counts), header["edge_count"])
        self.assertEqual(len(snapshot["edges"]), 3 * header["edge_count"])
        return [(snapshot["strings"][name], 1, size) for name, size in zip(names, sizes) if size]

    def test_the_hunt_goes_as_the_page_says(self):
        page = (ROOT / "docs/debugging.md").read_text()
        for mode in ("generational", "semispace", "marksweep"):
            with self.subTest(mode):
                self.assertIn("\n\n" + textwrap.indent(self.lox(PROGRAM, mode), "    "), page)
                # Each mode adds to the same file.
                run = samples.read_last_run(self.census)
                sessions = [sample.objects["Session instance"] for sample in run]
                self.assertEqual(sessions, [*range(101, 4002, 100), 4001])
                shown = check_snapshot.totals(self.snapshot_rows())
                self.assertEqual(shown, (run[-1].objects, run[-1].bytes))

    def test_the_fix_works(self):
        fixed = PROGRAM.replace("  return session;", "  bus.unsubscribeLatest(); return session;")
        self.assertEqual(self.lox(fixed), "The first session is gone.\n")
        self.assertEqual(samples.read_last_run(self.census)[-1].objects["Session instance"], 0)

    def test_a_path_names_closures_and_fields_that_have_no_slot(self):
        fields = "".join(f"box.f{i} = nil;" for i in range(20))
        source = f"""
            class Box {{}}
            fun wrap(secret) {{ fun reveal() {{ return secret; }} return reveal; }}
            var box = Box(); {fields} box.callback = wrap(Box());
            print whyAlive(box.callback());"""
        self.assertEqual(
            self.lox(source),
            "root 'globals'\n  values -> Array\n  box -> Box instance\n  overflow -> Table\n"
            "  callback -> reveal closure\n  [0] -> Upvalue\n  closed -> Box instance\n",
        )

    def test_a_line_that_was_cut_short_is_skipped(self):
        self.lox('heapCensus("leak.census"); Array(1); heapCensus("leak.census");')
        self.census.write_bytes(self.census.read_bytes()[:-10])
        self.assertEqual(len(samples.read_last_run(self.census)), 1)

    def test_a_snapshot_that_was_cut_short_is_refused(self):
        self.lox('heapSnapshot("leak.heapsnapshot");')
        snapshot = self.folder / "leak.heapsnapshot"
        self.assertTrue(check_snapshot.is_whole(snapshot))
        snapshot.write_bytes(snapshot.read_bytes()[:-10])
        self.assertFalse(check_snapshot.is_whole(snapshot))

    def test_the_comparison_notices_a_difference(self):
        self.assertTrue(check_snapshot.compare([("<a>", 2, 8)], [("<a b>", 1, 4), ("<a>", 1, 4)]))
        for wrong in ([("A", 2, 8)], [("A", 1, 16)], [("B", 1, 8)], []):
            self.assertFalse(check_snapshot.compare(wrong, [("A", 1, 8)]))


if __name__ == "__main__":
    unittest.main()
