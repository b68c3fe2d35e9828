"""`imbsvm run`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from imbsvm.cli.options import METRIC, OF_STUDY, with_options


@with_options(METRIC | OF_STUDY)
def run(
    overrides: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Hydra overrides.", show_default=False)
    ] = None,
    multirun: Annotated[bool, typer.Option("--multirun", "-m", help="Sweep over values given as a,b,c.")] = False,
    config_dir: Annotated[
        Path | None, typer.Option(help="Your own folder of dataset/, method/, experiment/ and protocol/ files.")
    ] = None,
    cfg: Annotated[bool, typer.Option("--cfg", help="Print the configuration and run nothing.")] = False,
    **options: Any,
) -> None:
    """Run an experiment, or part of one, or a sweep.

    \b
    imbsvm run experiment=rifsvm dataset=uci/ecoli method=rifsvm out=DIR
    imbsvm run -m experiment=rifsvm method=rifsvm params.k_scale=0.5,1,2 seed=0,1

    Leaving out dataset or method runs all of the experiment's, and an unknown name lists the valid ones. The same
    command resumes an interrupted run.
    """
    from omegaconf import OmegaConf

    from imbsvm.cli import launching
    from imbsvm.cli.config import Composer
    from imbsvm.cli.console import exit_if_failed
    from imbsvm.cli.summary import print_summary

    composer, arguments = Composer(config_dir), [*(overrides or ()), *_as_overrides(options)]
    sweep = composer.sweep(arguments) if multirun or "label_noise" in options else None
    setups = sweep.setups if sweep else [composer.single(arguments)]
    if cfg:
        typer.echo("---\n".join(OmegaConf.to_yaml(setup.config) for setup in setups), nl=False)
        return
    done = launching.run_with_launcher(sweep) if sweep and sweep.launcher != "basic" else launching.run_here(setups)
    print_summary(done)
    exit_if_failed(done.failed)


def _as_overrides(options: dict[str, Any]) -> list[str]:
    """The options that `compare` has too are short for overrides."""
    keys = {"metric": "protocol.metric", "focus": "focus", "published": "experiment.published"}
    if "published" in options:  # a path on the command line does not start from the config folder
        options = options | {"published": Path(options["published"]).resolve()}
    overrides = [f"{key}={options[name]}" for name, key in keys.items() if name in options]
    if "label_noise" in options:
        overrides.append(f"label_noise=choice({','.join(map(str, options['label_noise']))})")
    if "ablate" in options:
        from imbsvm.comparison.entrants import ablations

        changes = (
            "{" + ",".join(f"{k}:{json.dumps(v)}" for k, v in each.items()) + "}"
            for each in ablations(options["ablate"])
        )
        overrides.append(f"ablate=[{','.join(changes)}]")
    return overrides
