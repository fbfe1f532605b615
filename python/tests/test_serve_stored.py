"""Stand-ins for a server that stores the conversation, and for a client that takes no unknown tool."""

import json

import openai
import pytest
from proxied import KEY, SCHEMA, proxying
from scripted import Say, serving

GOOD, CUT = ("remove", '{"path": "a"}'), ("remove", '{"path": "build/ca')
TOOLS = [
    {"type": "function", "name": "transfer_to_other", "parameters": {"type": "object"}},
    {"type": "function", "name": "remove", "parameters": SCHEMA},
]


def converse(script, is_stored, *flags, client="OpenAI/Python"):
    """Answers each call until the model makes none. Gives the calls, and the server."""
    with serving(*script) as server, proxying(server.url, *flags) as proxy:
        api = openai.OpenAI(
            base_url=proxy.url + "/v1", api_key=KEY, default_headers={"User-Agent": client}
        )
        request, made = {"input": [{"role": "user", "content": "Go."}], "store": is_stored}, []
        while True:
            *_, last = api.responses.create(model="m", tools=TOOLS, stream=True, **request)
            items = [item.model_dump(exclude_none=True) for item in last.response.output]
            calls = [item for item in items if item["type"] == "function_call"]
            if not calls:
                return made, server
            made += calls
            answers = [
                {"type": "function_call_output", "call_id": call["call_id"], "output": "Seen."}
                for call in calls
            ]
            if is_stored:
                request |= {"input": answers, "previous_response_id": last.response.id}
            else:
                request["input"] += items + answers


def test_each_stored_call_gets_a_stand_in_with_its_ids_and_no_retry():
    calls, server = converse([Say(calls=[GOOD, CUT], thinks=False), Say("Done.")], True)
    assert [(call["id"], call["call_id"]) for call in calls] == [
        ("fc_1_0", "call_1_0"),
        ("fc_1_1", "call_1_1"),
    ]
    assert all(call["name"].startswith("jmend_refused") for call in calls)
    assert server.requests[1]["previous_response_id"] == "resp_1"


def test_the_result_of_a_lifted_call_reaches_a_server_that_knows_no_such_call():
    written = f'<tool_call>{{"name": "remove", "arguments": {GOOD[1]}}}</tool_call>'
    calls, server = converse([Say(written), Say("Done.")], True, "--in-text")
    (answer,) = server.requests[1]["input"]
    assert (
        calls[0]["name"] == "remove" and answer["role"] == "user" and "Seen." in answer["content"]
    )


@pytest.mark.parametrize("refused", [CUT, ("transfer_to_other", '{"to')])
def test_the_agents_sdk_gets_arguments_that_cannot_run_and_the_server_a_usual_stand_in(refused):
    (call,), server = converse(
        [Say(calls=[refused]), Say("Done.")], False, client="Agents/Python 0.30.0"
    )
    assert call["name"] == "remove"
    with pytest.raises(ValueError, match="Expecting value"):
        json.loads(call["arguments"])
    assert server.calls[0]["tool"] == refused[0] and "cut off" in server.answers[0]
