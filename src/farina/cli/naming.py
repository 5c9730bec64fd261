"""What a command's argument stands for: a file, or a study of this folder by its bare name."""

from pathlib import Path

from farina.errors import FarinaError, listing, suggestion

_STUDY_SUFFIXES = (".yaml", ".yml")


def is_study_file(file: Path) -> bool:
    return file.suffix in _STUDY_SUFFIXES


def study_name(argument: Path) -> str:
    """'baking', of baking and of studies/baking.yaml. A name may itself hold a dot."""
    return argument.stem if is_study_file(argument) else str(argument)


def file_or_study(argument: Path) -> Path:
    """The file of that name if there is one, and otherwise the file of the study of that name."""
    from farina.pipeline.project import Project

    if argument.is_file():
        return argument
    project = Project()
    names = project.study_names()
    name = study_name(argument)
    is_bare = len(argument.parts) == 1
    if is_bare and name in names:
        return project.study_file(name)
    if is_bare and names and not argument.suffix:
        raise FarinaError(f"{argument}: there is no such file or study. {suggestion(name, names)}")
    raise FarinaError(f"{argument}: there is no such file. Check the name and the folder.")


def require_table(argument: Path) -> None:
    file = file_or_study(argument)
    if is_study_file(file):
        raise FarinaError(f"{argument} is a study. Run it with 'farina run {argument}'.")


def model_file(argument: Path) -> Path:
    """The file of that name, or the model that the study of that name has fitted."""
    from farina.pipeline.project import Project

    if argument.suffix == ".json":
        return argument
    file = file_or_study(argument)
    if not is_study_file(file):
        return file
    project = Project.around(file)
    results = project.results(file.stem)
    if (results / "model.json").is_file():
        return results / "model.json"
    if parts := sorted(model.as_posix() for model in results.glob("*/model.json")):
        raise FarinaError(f"The study '{file.stem}' has a model for each of its parts. Name one: {listing(parts)}.")
    if project.summary(file.stem):
        raise FarinaError(f"The study '{file.stem}' fits no model. 'farina run TABLE -y OUTPUT' starts one that does.")
    raise FarinaError(f"The study '{file.stem}' has no model yet. Run it first.")
