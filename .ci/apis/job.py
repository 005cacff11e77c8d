"""job.py WICKET GITEA UVICORN does a job on two real APIs through Wicket's three tools."""

import base64
import contextlib
import hashlib
import json
import pathlib
import subprocess
import sys
import tempfile

import stage

SHOP_KEY = "k3y-0f-th3-sh0p-4711"
BYTES = bytes(range(256))
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def texts(result):
    return [block["text"] for block in result["content"] if block["type"] == "text"]


def value(result):
    assert not result.get("isError"), result
    return json.loads(texts(result)[0])


def encoded(data):
    return base64.b64encode(data).decode()


def work_in_gitea(client):
    repo = {"owner": "sam", "repo": "demo"}

    def found(query, name):
        hits = texts(client.tool("find_tool", query=query))[0]
        assert f"gitea/{name}(" in hits, f"{query!r} does not find {name}:\n{hits}"
        return "gitea/" + name

    def change(tool, /, **arguments):
        return value(client.tool("call_tool", name=tool, arguments=arguments, detail="full"))

    def read(name, **arguments):
        return client.tool("read_tool", name="gitea/" + name, arguments=repo | arguments)

    change(found("create a repository", "createCurrentUserRepo"), name="demo", auto_init=True)
    commit = found("create a file in a repository", "repoCreateFile")
    change(commit, **repo, filepath="docs/a b.md", content=encoded("Grüße\n".encode()), message="Add a page")
    change(commit, **repo, filepath="pixel.png", content=PIXEL)
    assert texts(read("repoGetRawFile", filepath="docs/a b.md")) == ["Grüße\n"]
    assert read("repoGetRawFile", filepath="pixel.png")["content"] == [
        {"type": "image", "data": PIXEL, "mimeType": "image/png"}
    ]

    file_issue = found("create an issue", "issueCreateIssue")
    issue = repo | {"index": change(file_issue, **repo, title="It leaks", body="See the log.")["number"]}
    label = change(found("create a label", "issueCreateLabel"), **repo, name="bug", color="#ee0701")
    change(found("add a label to an issue", "issueAddLabel"), **issue, labels=[label["id"]])
    attach = found("upload an attachment to an issue", "issueCreateIssueAttachment")
    change(attach, **issue, attachment={"filename": "dump.zip", "base64": encoded(BYTES)})
    filed = value(read("issueGetIssue", **issue))
    assert [label["name"] for label in filed["labels"]] == ["bug"], filed
    assert [(asset["name"], asset["size"]) for asset in filed["assets"]] == [("dump.zip", len(BYTES))], filed

    for number in range(2, 121):
        change(file_issue, **repo, title=f"Issue {number}")
    numbers, arguments = [], repo | {"limit": 50}
    while arguments:
        page = client.tool("read_tool", name="gitea/issueListIssues", arguments=arguments, select="map(.number)")
        numbers += value(page)
        note = texts(page)[1]
        assert "X-Total-Count: 120" in note, note
        _, goes_on, following = note.split("\n")[0].partition("Next page: repeat the call with ")
        arguments = arguments | json.loads(following) if goes_on else None
    assert sorted(numbers) == list(range(1, 121)), numbers

    missing = read("issueGetIssue", index=999)
    assert missing["isError"] and texts(missing)[0] == "HTTP 404 Not Found" and "message" in texts(missing)[1], missing
    assert read("repoDelete")["isError"], "read_tool has run a DELETE"


def work_in_shop(client):
    def call(name, /, **arguments):
        return client.tool("call_tool", name="shop/" + name, arguments=arguments)

    tree = {"name": "a", "note": None, "children": [{"name": "b", "note": "c", "children": []}]}
    assert value(call("add_category", **tree)) == tree
    odd = "a b?c#d&e=é%41"
    item = value(call("get_item", item=odd, tags=[odd, "x,y"], basket="b=1", **{"x-trace": "t 1"}))
    assert item == {"item": odd, "tags": [odd, "x,y"], "trace": "t 1", "basket": "b=1", "key": "[secret]"}, item
    assert call("get_item", item="1/cost")["isError"], "an argument has reached another operation"
    assert value(call("order", item=odd, sizes=[1, 2])) == {"item": odd, "sizes": [1, 2]}
    photos = [{"filename": "ü.bin", "base64": encoded(BYTES)}, {"filename": "b.txt", "text": "b"}]
    sums = {"ü.bin": hashlib.sha256(BYTES).hexdigest(), "b.txt": hashlib.sha256(b"b").hexdigest()}
    assert value(call("add_photos", photos=photos, caption=odd)) == {"caption": odd, **sums}


def main(wicket, gitea, uvicorn):
    with contextlib.ExitStack() as stack:
        work = pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory()))
        environment = stage.clean_environment(work) | {"PYTHONDONTWRITEBYTECODE": "1"}
        port = stage.free_port()
        shop_spec = f"http://127.0.0.1:{port}/openapi.json"
        shop = [uvicorn, "shop:app", "--app-dir", pathlib.Path(__file__).parent, f"--port={port}", "--log-level=error"]
        stack.enter_context(stage.serving(shop, shop_spec, env=environment))
        address, token = stack.enter_context(stage.gitea(gitea, work))

        environment["GITEA_TOKEN"] = token
        config = work / "wicket.json"
        entry = {"spec": shop_spec, "credentials": {"APIKeyHeader": SHOP_KEY}}
        config.write_text(json.dumps({"apis": {"shop": entry}}))
        command = [wicket, "--config", config, "--data", work / "data"]
        header = "Authorization: token ${GITEA_TOKEN}"
        for arguments in (["add", "gitea", address + "/swagger.v1.json", "-H", header], ["doctor", "gitea", "shop"]):
            subprocess.run(command + arguments, env=environment, check=True)

        with contextlib.closing(stage.Client(command + ["serve"], environment)) as client:
            listed = [tool["name"] for tool in client.request("tools/list", {})["tools"]]
            assert sorted(listed) == ["call_tool", "find_tool", "read_tool"], listed
            work_in_gitea(client)
            work_in_shop(client)
        stored = [path.read_bytes() for path in (work / "data").rglob("*") if path.is_file()]
        for secret in (token, SHOP_KEY):
            assert not any(secret in line for line in client.heard), "a reply holds a credential"
            assert not any(secret.encode() in data for data in stored), "the data folder holds a credential"


if __name__ == "__main__":
    main(*sys.argv[1:])
