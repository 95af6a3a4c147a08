"""Follows the guide to training data. With VOXCAST_REWRITE=1, it first puts what the code prints and draws into docs/guide."""

import os
import platform
import re
import shutil
from pathlib import Path

from support import Case

GUIDE = Path(__file__).resolve().parents[2] / "docs/guide/training-data.md"
STEP = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)


class GuideTest(Case):
    def test_the_guide_shows_what_its_code_prints(self):
        page = GUIDE.read_text()
        steps = STEP.findall(page)
        self.assertGreater(len(steps), 2)
        script = "os.environ['VOXCAST_DEVICE'] = 'cpu'\n" + "print(end='\\f')\n".join(code for code, _ in steps)
        printed = self.finish(self.start(script)).split("\f")
        (picture,) = re.findall(r"\]\(images/(.+)\)", page)
        self.assertTrue((self.folder / picture).is_file())
        if os.environ.get("VOXCAST_REWRITE"):
            outputs = iter(f"\n```text\n{text}```\n" if text else "" for text in printed)
            GUIDE.write_text(STEP.sub(lambda step: f"```python\n{step[1]}```\n{next(outputs)}", page))
            shutil.copy(self.folder / picture, GUIDE.parent / "images")
        shown = [text for _, text in STEP.findall(GUIDE.read_text())]
        if platform.machine() not in ("x86_64", "AMD64"):  # Go fuses multiplications and additions elsewhere, which changes counts.
            printed, shown = ([re.sub(r"\d+", "", text) for text in texts] for texts in (printed, shown))
        self.assertEqual(printed, shown)
