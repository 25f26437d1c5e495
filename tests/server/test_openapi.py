"""The description against a real server's replies."""

import shutil

import jsonschema
import openapi_spec_validator
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance
from support.kit import FOLDERS
from support.servers import server_process, serving

from edgerec.domain.clock import wall_time


async def test_the_openapi_description_is_valid_and_true_to_the_routes(tmp_path):
    async with serving(tmp_path, defaults={"origins": ["http://127.0.0.1:9"], "read_pages": False}) as api:
        description = await api.get("/openapi.json")
        openapi_spec_validator.validate(description)
        shared = {"components": description["components"]}
        view = {"type": "view", "publisher": "news", "article": 1, "reader": 1, "time": wall_time()}
        bodies = {"/v1/events": [view], "/v1/rules": {"kind": "pin", "article": 1}, "/page/recommend": {}}
        bodies |= {"/page/events": {"type": "view", "article": 1}, "/page/boxes": {"boxes": [{}]}}
        bodies |= {"/v1/recommend": {"publisher": "news"}, "/v1/page": {"publisher": "news", "boxes": [{"limit": 2}]}}
        bodies |= {"/v1/rank": {"publisher": "news", "articles": [1, 2]}, "/page/rank": {"articles": [1]}}
        page = {"Origin": "http://127.0.0.1:9"}
        for path, method, operation in [(p, *each) for p, all in description["paths"].items() for each in all.items()]:
            body = bodies.get(path) if method == "post" else None
            if described := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                jsonschema.validate(body, described["schema"] | shared)
            rule = next(iter(api.service.engine.publisher("news").rules.by_id), "")
            url = path.format(orp_token=api.service.tokens.orp, name="main.js", id=rule if "rules" in path else 1)
            url = url.replace("/publishers/1", "/publishers/news?dry_run=true")
            required = {each["name"] for each in operation["parameters"] if each["required"] and each["in"] == "query"}
            if required:
                assert (await api.call(method, url, api.auth | page))[0] == 400
            assert ((await api.call(method, url, page))[0] == 401) == bool(operation["security"])
            query = {name: "1" if name == "id" else "news" for name in required}
            status, reply = await api.call(method, url, api.auth | page, params=query, json=body)
            assert status == 200, (path, reply)
            described = operation["responses"]["200"]["content"].get("application/json", {"schema": {}})
            jsonschema.validate(reply, described["schema"] | shared)


def test_generated_calls_on_every_kind_of_state_get_replies_as_described(tmp_path):
    data = shutil.copytree(FOLDERS / "format-1-full", tmp_path / "data")
    with server_process(data, "--config", data / "config.toml", "--clock", "events") as server:
        api, answered = schemathesis.openapi.from_dict(server.call("/openapi.json")), set()
        operations = [each.ok() for each in api.get_all_operations() if each.ok().path.startswith("/v1/")]
        operations = [each for each in operations if each.path != "/v1/backup"]
        for operation in sorted(operations, key=lambda each: each.method.upper() != "GET"):

            @settings(max_examples=12, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(), st.sampled_from(["news", "news", "quiet", "other"]))
            def check(case, publisher):
                case.query = {**(case.query or {}), "publisher": publisher}
                if case.path_parameters and publisher == "news":
                    case.path_parameters = {"id": "r76" if "readers" in case.path else "a22"}
                if "id" in case.query and publisher == "news":
                    case.query["id"] = "a22"
                checks = [not_a_server_error, content_type_conformance, response_schema_conformance]
                headers = {"Authorization": f"Bearer {server.token}"}
                if case.call_and_validate(base_url=server.url, headers=headers, checks=checks).status_code == 200:
                    answered.add(case.operation.label)

            check()
    assert answered >= {each.label for each in operations if each.method.upper() == "GET"}
