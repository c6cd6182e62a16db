from pathlib import Path

from cfcore import hookimpl


@hookimpl
def cfcore_distances():
    return {"peak": "acme_cf.parts:Peak", "dtw": "acme_cf.parts:FakeDTW", "lost": "acme_cf.nowhere:Lost"}


@hookimpl
def cfcore_metrics():
    return {"drift": "acme_cf.parts:Drift"}


@hookimpl
def cfcore_checks():
    return {"count": "acme_cf.parts:Count"}


@hookimpl
def cfcore_concepts():
    return {"gender": Path(__file__).with_name("gender.toml")}


@hookimpl
def cfcore_generators():
    return {"ticket": "acme_cf.parts:Ticket", "name": "acme_cf.parts:Ticket"}


@hookimpl
def cfcore_perturbations():
    return {"shout": "acme_cf.parts:Shout"}
