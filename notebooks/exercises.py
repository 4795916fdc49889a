"""Makes `exercises` importable beside these notebooks: the stubs, or $JUSTRIGHT_EXERCISES."""

import os
from pathlib import Path

__path__ = [
    os.environ.get("JUSTRIGHT_EXERCISES") or str(Path(__file__).parent.parent / "exercises")
]
