"""Tokens and texts go to the user's URL, and nowhere else."""

import functools
import json
import logging
import pickle
import shutil
import ssl
import subprocess
import traceback
from urllib.parse import quote

import pytest

from cfcore import CfcoreError, ChatModel, Context, HTTPModel, InputError, ModelUnavailableError
from cfcore.cli import main
from tests.models.http_server import Reply, Server, healthy, server_fixture  # noqa: F401

TOKEN = "plainwords/nobody+guesses"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("ORDINARY", f"{TOKEN}\n")


def assert_hidden(text):
    assert [word for word in ("plainwords", "nobody", "guesses") if word in text] == []


@pytest.mark.parametrize(
    ("value", "header", "sent"),
    [(" abc\n", "Authorization", "Bearer abc"), ("Basic abc", "Authorization", "Basic abc"), ("abc", "X-Key", "abc")],
)
def test_the_token_is_sent_in_its_header(server, monkeypatch, value, header, sent):
    model = server.model(token_env="ORDINARY", token_header=header, headers={"X-Team": "audit"})
    monkeypatch.setenv("ORDINARY", value)
    model.predict(["a"])
    assert (server.requests[0].headers[header], server.requests[0].headers["X-Team"]) == (sent, "audit")


@pytest.mark.parametrize("value", [None, " \n", f"{TOKEN}\nmore", f"{TOKEN}é"])
def test_an_unusable_variable_is_an_error_before_any_call(server, monkeypatch, value):
    model = server.model(token_env="ORDINARY")
    monkeypatch.delenv("ORDINARY") if value is None else monkeypatch.setenv("ORDINARY", value)
    with pytest.raises(InputError, match="variable ORDINARY") as raised:
        server.model(token_env="ORDINARY")
    assert_hidden(str(raised.value))
    with pytest.raises(ModelUnavailableError, match="variable ORDINARY"):
        model.predict(["a"])
    assert server.requests == []


@pytest.mark.parametrize(
    "echo",
    [
        Reply(401, f"{TOKEN} is wrong", {"X-Echo": TOKEN}),
        Reply(400, json.dumps(TOKEN).replace("/", "\\/").encode()),
        Reply(503, quote(TOKEN, safe="")),
        Reply(500, f"{TOKEN[:12]}..."),
        Reply(403, b"." * 290 + b" " + TOKEN.encode()),
        Reply(307, headers={"Location": f"/{TOKEN}"}),
        Reply(200, [f"Bearer {TOKEN}"]),
        Reply(200, [[{"label": TOKEN, "score": 1}]]),
        Reply(200, headers={f"Bad {TOKEN}": "header"}),
    ],
    ids=range(9),
)
def test_an_echoed_token_is_in_no_error_log_or_pickle(server, caplog, echo):
    model = server.model(lambda _: echo, token_env="ORDINARY")
    with caplog.at_level(logging.DEBUG), pytest.raises(CfcoreError) as raised:
        model.predict(["a"])
    assert "httpcore" in caplog.text
    assert raised.value.__context__ is None
    error = "".join(traceback.format_exception(raised.value))
    assert_hidden(f"{error} {caplog.text} {model!r} {pickle.dumps(model)} {pickle.dumps(raised.value)}")


def test_an_echoed_token_is_in_no_file_of_a_run(server, tmp_path, capsys):
    def echo(request):
        return Reply(422, dict(request.headers)) if any("7" in text for text in request.inputs) else healthy(request)

    server.behaviour, model = echo, f'model = {{ use = "{server.url}", token_env = "ORDINARY" }}'
    (config := tmp_path / "cfcore.toml").write_text(
        f'[[checks]]\nuse = "input_space_robustness"\n{model}\ngenerators = "digits"\nn_samples = 4\nshrink = 0\n'
        f'[[checks]]\nuse = "invariance"\n{model}\ntexts = ["good", "bad"]\nperturbation = "to_upper"\n'
    )
    assert main(["run", str(config), "--out", str(tmp_path / "out")]) == 0
    saved = {file.name: file.read_text("latin-1") for file in (tmp_path / "out").iterdir()}
    assert {"checkpoints.sqlite", "report.html"} <= saved.keys()
    assert "Bearer <redacted-secret>" in saved["input_space_robustness.json"]
    assert "plainwords" not in str([saved, capsys.readouterr()])


@pytest.mark.parametrize("form", ["http://me:{}@{}", "http://{}@{}", "http://{1}?api_key={0}", "http://{1}?code={0}"])
def test_credentials_in_a_url_are_refused_without_being_shown(server, tmp_path, capsys, form):
    url = form.format(quote(TOKEN, safe=""), server.url.removeprefix("http://"))
    for build in (lambda: HTTPModel(url), lambda: server.model(proxy=url)):
        with pytest.raises(InputError, match="holds credentials") as raised:
            build()
        assert_hidden(str(raised.value))
    (tmp_path / "a.toml").write_text(f'[[checks]]\nuse = "bias"\nmodel = "{url}"\ntexts = ["He is."]')
    assert main(["run", str(tmp_path / "a.toml"), "--out", str(tmp_path / "out")]) == 2
    assert_hidden(capsys.readouterr().err)


@pytest.mark.parametrize("options", [{"token_env": TOKEN}, {"headers": {"X-API-Key": TOKEN}}, {"token": TOKEN}])
def test_a_token_given_by_value_is_refused_without_being_shown(server, options):
    with pytest.raises(InputError, match="token_env") as raised:
        server.model(**options)
    assert_hidden(str(raised.value))


def test_no_redirect_is_followed(server):
    with Server() as other, pytest.raises(ModelUnavailableError, match=f"redirects to '{other.url}'"):
        server.model(lambda _: Reply(307, headers={"Location": other.url})).predict(["a"])
    assert other.requests == []


def test_only_a_proxy_that_is_given_is_used_and_never_netrc(server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password mine")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Server() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.model().predict(["a"])
        assert (proxy.requests, server.requests[0].headers["Authorization"]) == ([], None)
        server.model(proxy=proxy.url).predict(["a"])
        assert [request.path for request in proxy.requests] == [server.url]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_private_authority_is_trusted_only_if_it_is_named(tmp_path):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out ca.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *subject], cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    with Server(tls) as server:
        with pytest.raises(ModelUnavailableError, match="give ca_file"):
            server.model(backoff=100).predict(["a"])
        assert Context(tmp_path).model({"use": server.url, "ca_file": "ca.pem"}).predict(["a"]).tolist() == [0]


@pytest.mark.parametrize(
    "body",
    [
        {"api_key": TOKEN},
        {"hf_token": TOKEN},
        {"options": {"accessKey": TOKEN}},
        {"logins": [{"user": "me", "password": TOKEN}]},
        {"credentials": ["me", TOKEN]},
    ],
)
def test_a_credential_in_the_body_is_refused_as_by_a_chat_model(server, body):
    """It would be in the model's pickle, and in a saved result if the server's error repeats the request."""
    for build in (server.model, functools.partial(ChatModel, server.url, "tiny")):
        with pytest.raises(InputError, match=r"body: \w+ holds credentials") as raised:
            build(body=body)
        assert_hidden(str(raised.value))
    assert server.requests == []


def test_fields_that_only_resemble_credentials_are_sent(server):
    body = {"mask_token": "[MASK]", "max_tokens": 5, "keywords": ["password"], "use_auth_token": False}
    server.model(body=body).predict(["a"])
    assert server.requests[0].body == body | {"inputs": ["a"]}
