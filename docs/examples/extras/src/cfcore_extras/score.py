from argparse import ArgumentParser, Namespace

from cfcore import Command, InputError, Result
from cfcore.toolkit import suggest


class PrintScore(Command):
    """Print one overall score of a saved result. The exit status is 1 if the score is undefined."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("result", metavar="RESULT", help="a result's JSON file")
        parser.add_argument("name", metavar="NAME", help="the score's name")

    def run(self, arguments: Namespace) -> int:
        result = Result.load(arguments.result)
        if arguments.name not in result:
            raise InputError(f"There is no score {arguments.name!r}. {suggest(arguments.name, result)}")
        print(result[arguments.name])
        return 0 if result.score(arguments.name).defined else 1
