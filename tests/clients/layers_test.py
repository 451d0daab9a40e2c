"""scripts/check-layers, on the project and on small trees with one fault each."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-layers"


def check(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True, check=False)


class Layers(unittest.TestCase):
    def test_the_project_keeps_its_layers(self):
        self.assertEqual(check().stderr, "")

    def test_a_forbidden_include_is_named(self):
        for folder, header in [
            ("runtime/objects", "<llvm/IR/Module.h>"),
            ("runtime/objects", '"compiler/compile.h"'),
            ("runtime/objects", '"../../compiler/compile.h"'),
            ("host", "<unistd.h>"),
            ("compiler/passes", '"compiler/schedule/costs.h"'),
        ]:
            with self.subTest(header), tempfile.TemporaryDirectory() as name:
                root = Path(name)
                (root / "layers.toml").write_text((SCRIPT.parents[1] / "src/layers.toml").read_text())
                (root / "compiler").mkdir()
                (root / folder).mkdir(parents=True)
                (root / folder / "a.cpp").write_text(f"#include <vector>\n#include {header}\n")
                result = check(root)
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"a.cpp:2: .* may not include {header[1:-1]}")


if __name__ == "__main__":
    unittest.main()
