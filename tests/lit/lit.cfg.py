# To run some of the tests, name their place in the build tree: lit -v build/tests/lit/frontend
import os

import lit.formats

config.name = "weft"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cl", ".ll"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join(
    [config.weft_tools_dir, config.weft_compat_dir, config.llvm_tools_dir, config.environment["PATH"]]
)
