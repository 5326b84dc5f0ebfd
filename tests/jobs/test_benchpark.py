"""The application file for Benchpark, against the real amg2023 and a Ramble that only records."""

from __future__ import annotations

import re
import runpy
import sys
from unittest import mock

from support import BIN, ROOT, StudyTest, main


class Benchpark(StudyTest):
    def test_its_commands_run_and_its_patterns_read_their_output(self) -> None:
        ramble = mock.Mock(ExecutableApplication=object)
        with mock.patch.dict(sys.modules, {"ramble": ramble, "ramble.appkit": ramble}):
            runpy.run_path(str(ROOT / "sites/benchpark/application/application.py"))
        values = {call.args[0]: call.kwargs["default"] for call in ramble.workload_variable.call_args_list}
        values.update(py=1, pz=1, nx=8, ny=8, nz=8, device="cpu")
        (self.home / "amg").symlink_to(BIN / "amg2023")
        self.assertEqual(ramble.executable.call_count, 2)

        for call in ramble.executable.call_args_list:
            program, *words = call.args[1].format_map(values).split()
            lines = self.call("mpirun", "-np", 2, self.home / program, *words).splitlines()
            found = {}
            for figure in ramble.figure_of_merit.call_args_list:
                (match,) = filter(None, (re.fullmatch(figure.kwargs["fom_regex"], line) for line in lines))
                found[figure.args[0]] = float(match["value"])
            self.assertLess(found["Relative residual"], 1e-8)
            self.assertLess(found["Figure of Merit (FOM)"], found["Setup FOM"])
            self.assertTrue(
                any(re.match(ramble.success_criteria.call_args.kwargs["match"], x) for x in lines)
            )


if __name__ == "__main__":
    main()
