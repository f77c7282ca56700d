"""Running one page's examples in order, in one folder, with one set of Python names."""

import argparse
import ast
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tomllib
from importlib.util import find_spec
from pathlib import Path

import click
from click.testing import CliRunner

from senseir import Index
from senseir.cli import command
from tests.examples.pages import OPENSEARCH, ROOT
from tests.examples.samples import DOCUMENTS, FILES, write_file

SUPPLIED = ("indexes/default", "indexes/news")  # copies of the sample index, unless a page builds its own

_SCHEDULER = re.compile(r"tcp://[\w.]+:8786")
_COMMAND = re.compile(
    r"(?:[^\n]*\\\n)*(?:[^\n]*<<-? ?'?(\w+)'?[^\n]*\n.*?^\1$|for [^\n]*do\n.*?^done|[^\n]*)", re.M | re.S
)
_SHELL_ONLY = re.compile(r"""'[^']*'|"[^"$]*"|\s#.*|([|<>;$*&])""")
_LOCAL_PROGRAMS = "senseir cat cp cut echo for grep gzip head ls mkdir mv printf rm sort tail touch wc zcat"


class Session:
    """`stack` closes what the examples start. `opensearch_url` stands in for the server that they name."""

    def __init__(self, folder, sample_index, monkeypatch, stack, opensearch_url=None):
        self.folder, self._sample_index, self._opensearch_url = folder, sample_index, opensearch_url
        self._monkeypatch, self._stack = monkeypatch, stack
        self._names = {"__name__": "example", "documents": DOCUMENTS}
        self._scheduler = self._client = None
        for name, text in FILES.items():
            write_file(folder / name, text)
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        monkeypatch.delenv("SENSEIR_INDEX", raising=False)

    def run(self, example):
        try:
            if example.kind == "file":
                write_file(self.folder / example.name, example.code)
            elif example.kind == "python":
                self._python(self._localised(example.code), example.place)
            elif example.kind == "sh":
                self._commands(self._localised(example.code))
            else:
                self._console(self._localised(example.code), "output differs" not in example.remarks)
        except Exception as error:
            error.add_note(f"In the example at {example.place}")
            raise

    def _localised(self, code):
        """Point home folders, shared disks, servers and datasets at this test's own."""
        code = re.sub(r"""(?<=[\s"'=])(?:~|/shared)/""", f"{self.folder.as_posix()}/", code)
        if self._opensearch_url:
            code = OPENSEARCH.sub(self._opensearch_url, code)
        if _SCHEDULER.search(code):
            code = _SCHEDULER.sub(self._start_cluster(), code)
        for name in re.findall(r"irds:([\w/.-]+)", code):
            self._stand_in_for_dataset(name)
        return code

    def _start_cluster(self):
        from distributed import LocalCluster

        self._scheduler = self._scheduler or self._stack.enter_context(
            LocalCluster(
                n_workers=1, processes=False, protocol="tcp", host="127.0.0.1",
                dashboard_address="127.0.0.1:0", silence_logs=50,
            )
        )  # fmt: skip
        return self._scheduler.scheduler_address

    def _stand_in_for_dataset(self, name):
        self._monkeypatch.setenv("IR_DATASETS_HOME", str(self.folder / ".irds"))
        import ir_datasets

        parts = {
            "docs_tsv": "d1\triver bank\nd2\tbank loan\n",
            "queries_tsv": "1\tloan\n",
            "qrels_trec": "1 0 d2 1\n",
        }
        for part, text in parts.items():
            write_file(self.folder / f".{part}", text)
        dataset = ir_datasets.create_dataset(**{part: str(self.folder / f".{part}") for part in parts})
        self._monkeypatch.setitem(ir_datasets.registry._registered, name, dataset)

    def _supply(self, path):
        if Path(path).as_posix() in SUPPLIED and not Path(path).exists():
            shutil.copytree(self._sample_index.path, path)

    def _clear(self, path):
        """Pages show several ways to build one index, and each of them starts without it."""
        assert Path(path).absolute().is_relative_to(self.folder), f"{path} is outside the test's folder"
        shutil.rmtree(path, ignore_errors=True)

    # Python

    def _python(self, code, place):
        tree = ast.parse(code, place)
        built = {
            argument.value
            for call in ast.walk(tree)
            if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "build"
            for argument in call.args[1:2]
            if isinstance(argument, ast.Constant)
        }
        for path in built:
            self._clear(path)
        for path in set(re.findall(r"indexes/\w+", code)) - built:
            self._supply(path)
        uses = {
            type(node.ctx) for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == "index"
        }
        if uses == {ast.Load} and "index" not in self._names:
            self._supply(SUPPLIED[0])
            self._names["index"] = Index.open(SUPPLIED[0])
        exec(compile(tree, place, "exec"), self._names)

    # Commands

    def _console(self, code, compare):
        before, *parts = re.split(r"^\$ ", code, flags=re.MULTILINE)
        assert parts and not before.strip(), "A console block starts with '$ '."
        for part in parts:
            typed = _COMMAND.match(part)[0]
            printed, shown = " ".join(self._commands(typed).split()), part[len(typed) :]
            for piece in re.split(r"\n|\.\.\.|…", shown) if compare else ():
                assert " ".join(piece.split()) in printed, f"{typed} does not print {piece!r}, but: {printed}"
            if compare and re.fullmatch(r"(\s*d\d+)+\s*", shown):  # a list of ids is the whole list
                assert set(re.findall(r"\bd\d+\b", printed)) == set(shown.split())

    def _commands(self, code):
        lines = [found[0].replace("\\\n", " ").strip() for found in _COMMAND.finditer(code)]
        run_by_ci = (ROOT / ".ci" / "run").read_text().splitlines()
        typed = [line for line in lines if line and not line.startswith("#") and line not in run_by_ci]
        return "".join(self._command(part) for line in typed for part in re.split(r" && (?!.*\n)", line))

    def _command(self, line):
        line = re.sub(r"^\.venv/bin/| &(?: +#.*)?$", "", line)
        program, *arguments = shlex.split(line.splitlines()[0], comments=True)
        handler = getattr(self, f"_run_{program.removesuffix('3')}", None)
        if handler and not (program == "senseir" and any(_SHELL_ONLY.findall(line))):
            return handler(arguments) or ""
        if program.startswith(".ci/") or program in ("pytest", "ruff", "mypy"):
            assert program in (ROOT / ".ci" / "run").read_text() or (ROOT / program).exists()
            return ""
        assert program in _LOCAL_PROGRAMS.split(), (
            f"Nothing runs {program!r}. Teach tests/examples/session.py how."
        )
        words = [program, *arguments]
        assert not {"curl", "serve"} & set(words), "curl and serve must start their line."
        outside = [word for word in words if word.startswith(("/", "..")) and str(self.folder) not in word]
        assert set(outside) <= {"/dev/null"}, f"{outside} lie outside the test's folder."
        if "senseir" in words:
            self._prepare_index(words[words.index("senseir") + 1 :])
        done = subprocess.run(["bash", "-ec", line], capture_output=True, text=True, input="", check=False)
        assert done.returncode == 0 and "Error:" not in done.stderr, f"{line}\n{done.stderr}"
        return done.stdout + done.stderr

    def _prepare_index(self, arguments):
        path = arguments[arguments.index("--index") + 1] if "--index" in arguments else SUPPLIED[0]
        if arguments[0] == "build-index":
            self._clear(path)
        elif arguments[0] != "add":
            self._supply(path)

    def _run_senseir(self, arguments):
        self._prepare_index(arguments)
        if arguments[0] in ("demo", "mcp"):  # slow, or waits for a client; their own tests run them
            command.get_command(click.Context(command), arguments[0]).make_context(
                arguments[0], arguments[1:]
            )
            return ""
        if arguments[0] == "serve":
            self._monkeypatch.setattr("senseir.web.server.run", self._serve)
        result = CliRunner().invoke(command, arguments, catch_exceptions=False)
        assert result.exit_code == 0, f"senseir {shlex.join(arguments)}\n{result.output}"
        return result.output

    def _serve(self, path, **options):
        """Answer curl in this process, without a port."""
        from fastapi.testclient import TestClient

        from senseir.web.app import create_app

        accepted = {
            name: options[name] for name in inspect.signature(create_app).parameters if name in options
        }
        self._client = TestClient(create_app(Index.open(path), **accepted), base_url="http://127.0.0.1:8000")

    def _run_curl(self, arguments):
        parser = argparse.ArgumentParser(exit_on_error=False)
        for flags in (["url"], ["-X"], ["-d", "--data"], ["--json"], ["-o"]):
            parser.add_argument(*flags)
        parser.add_argument("-H", action="append", default=[])
        parser.add_argument("--data-urlencode", action="append", default=[])
        for flag in ("-s", "-G"):
            parser.add_argument(flag, action="store_true")
        asked = parser.parse_args(arguments[: [*arguments, "|"].index("|")])
        address = re.fullmatch(r"(?:http://)?(?:127\.0\.0\.1|localhost):\d+(/.*)", asked.url)
        assert address, "curl can only ask the page's own server."
        if not self._client:
            self._run_senseir(["serve"])
        body, headers = asked.data or asked.json, dict(header.split(": ", 1) for header in asked.H)
        answer = self._client.request(
            asked.X or ("POST" if body else "GET"),
            address[1],
            content=body,
            params=[tuple(pair.split("=", 1)) for pair in asked.data_urlencode] or None,
            headers=headers | ({"Content-Type": "application/json"} if asked.json else {}),
        )
        assert answer.is_success, f"{asked.url}\n{answer.text}"
        return answer.text

    # These install software or run for hours, so they are only checked.

    def _run_pip(self, arguments):
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
        assert arguments[0] == "install"
        for named in re.findall(r"(?:\.|senseir)\[(.*?)\]", " ".join(arguments)):
            assert set(named.split(",")) <= extras.keys(), f"There are no such extras: {named}"

    def _run_python(self, arguments):
        if arguments[0] != "-m":
            source = arguments[1] if arguments[0] == "-c" else Path(arguments[0]).read_text("utf-8")
            return self._python(source, "python")
        spec = find_spec(arguments[1])
        assert spec, f"There is no module {arguments[1]}."
        folders = spec.submodule_search_locations or ()
        paths = [path for folder in folders for path in Path(folder).glob("*.py")] or [Path(spec.origin)]
        source = "".join(path.read_text("utf-8") for path in paths)
        assert "__main__" in source or any(path.stem == "__main__" for path in paths)
        assert [flag for flag in arguments[2:] if flag.startswith("--") and flag not in source] == []
        return None

    def _run_dask(self, arguments):
        from distributed.cli import dask_scheduler, dask_worker

        main = {"scheduler": dask_scheduler.main, "worker": dask_worker.main}[arguments[0]]
        main.make_context(arguments[0], arguments[1:])
