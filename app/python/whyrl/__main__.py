"""The command line of `whyrl python`."""

from __future__ import annotations

import argparse
import importlib
import inspect
import os
import re
import runpy
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .common import Refusal, named, one_line
from .export import (
    GAUSSIANS,
    OUTPUTS,
    ROLES,
    SCORES,
    export_agent,
    export_module,
    record_outputs,
)
from .graph import EXPORTERS, onnx_files
from .record import record_episodes
from .serve import serve


def parser() -> argparse.ArgumentParser:
    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> Any:  # noqa: ANN401
            raise Refusal(message)

    top = Parser(prog="whyrl python", argument_default=argparse.SUPPRESS)
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, model: str = "") -> Callable[..., object]:
        sub = commands.add_parser(name, help=purpose, argument_default=argparse.SUPPRESS)
        add = sub.add_argument
        if model:
            add("model", help=f"a Stable-Baselines3 agent's .zip{model.rstrip()}")
            add("--env", required=True, help="[MODULE:]ID[,KEY=VALUE...], as Gymnasium has it")
            add("--vec-normalize", metavar="FILE", help="what VecNormalize saved, or `none`")
            add("--force", action="store_true", help="replace files that exist")
        return add

    add = command("export", "write a model as ONNX", ", or MODULE:NAME of a PyTorch module")
    add("--out", required=True, metavar="FILE.onnx")
    add("--exporter", choices=EXPORTERS, help="(default: torchscript)")
    add("--about", help="a phrase that `explain` prints")
    add("--output", choices=OUTPUTS, help="what a module gives")
    add("--inputs", type=lambda text: text.split(","), help=f"what it takes, of {','.join(ROLES)}")
    add("--one-hot", action="store_true", help="it takes the action one-hot, not as an index")
    add = command("outputs", "record an agent's outputs, to check your own ONNX file by", " ")
    add("--onnx", required=True, metavar="FILE.onnx")
    add(
        "--output",
        choices=[*SCORES, *GAUSSIANS, "action"],
        help="what that file gives (default: action)",
    )
    add = command("record", "record episodes", ", or MODULE:NAME of a function that acts")
    add("--log", metavar="FILE", help=".csv or .jsonl, for `whyrl rules FILE`")
    add("--episodes", metavar="FILE", help="for `whyrl explain --episodes FILE`")
    add("--count", type=int, help="(default: 100)")
    add("--seed", type=int, help="of the first episode (default: 0)")
    add("--sample", dest="deterministic", action="store_false", help="draw the agent's actions")
    add = command("run", "run a script that imports whyrl")
    add("script")
    add("words", nargs=argparse.REMAINDER, default=[])
    command("path", "print the folder of whyrl.py, for PYTHONPATH")
    command("serve", "serve an environment; --env gym:ID runs this")("env")
    return top


def export(model: str, options: dict[str, Any]) -> None:
    module = named(model)
    others = ["output", "inputs", "one_hot"] if module is None else ["vec_normalize"]
    for key in (key for key in others if key in options):
        raise Refusal(f"--{key.replace('_', '-')} does not apply to {model}")
    if module is None:
        return export_agent(model, **options)
    # A class or a function stands for the module that it makes.
    made = module() if inspect.isclass(module) or inspect.isfunction(module) else module
    export_module(made, **{"output": "", **options})


def main(words: Sequence[str]) -> int:
    try:
        options = vars(parser().parse_args(words))
        command, model = options.pop("command"), options.pop("model", "")
        if command == "run":
            Path(options["script"]).stat()
        elif command == "path":
            print(Path(__file__).resolve().parent)
        elif command == "serve":
            serve(options["env"])
        elif command == "export":
            export(model, options)
            print("Wrote {} and {}.".format(*onnx_files(options["out"])))
        elif command == "outputs":
            record_outputs(model, **options)
            print(f"Wrote {onnx_files(options['onnx'])[1]}.")
        else:
            record_episodes(named(model) or model, **options)
            print(f"Wrote {' and '.join(options[k] for k in ('log', 'episodes') if k in options)}.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("WHYRL_TRACEBACK"):
            raise
        print("whyrl:", re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", one_line(error)), file=sys.stderr)
        return 2
    if command == "run":
        # Imported now, so that an old copy beside the script does not take its place.
        importlib.import_module("whyrl")
        sys.argv = [options["script"], *options["words"]]
        sys.path.insert(0, str(Path(options["script"]).resolve().parent))
        runpy.run_path(options["script"], run_name="__main__")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
