"""clinfo finds Weft's CPU device, and every query that it makes succeeds."""

import re
import subprocess
import unittest

# How clinfo prints a failed call, and a result of the wrong size.
COMPLAINT = re.compile(r"<.*(error -?\d+|size mismatch).*>")


class Clinfo(unittest.TestCase):
    def test_runs_clean(self) -> None:
        result = subprocess.run(["clinfo"], capture_output=True, text=True, check=True)
        self.assertEqual(result.stderr, "")
        self.assertRegex(result.stdout, r"Platform Name +Weft\n")
        self.assertRegex(result.stdout, r"Device Type +CPU")
        self.assertEqual(list(filter(COMPLAINT.search, result.stdout.splitlines())), [])


if __name__ == "__main__":
    unittest.main()
