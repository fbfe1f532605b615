"""Asking again through a callable."""

import asyncio
import dataclasses

import jmend
import pytest


@dataclasses.dataclass
class Pair:
    count: int

    def __post_init__(self):
        if self.count % 2:
            raise ValueError("they come in pairs")


def model(*replies):
    def ask(prompt):
        ask.prompts.append(prompt)
        return replies[len(ask.prompts) - 1]

    ask.prompts = []
    return ask


def in_time(ask):
    async def later(prompt):
        await asyncio.sleep(0)
        return ask(prompt)

    return later


def test_a_types_own_error_is_sent_back():
    ask = model(b"{count: 4}")
    assert jmend.gate("{count: 3}", Pair, retry_with=ask, prompt="Count.") == Pair(4)
    assert ask.prompts[0].startswith("Count.") and "they come in pairs" in ask.prompts[0]


def test_an_async_callable_is_asked_once_for_each_prompt():
    ask = model("{count: 5}", "{count: 6}")
    assert asyncio.run(
        jmend.gate_async("{", Pair, prompt="Count.", retry_with=in_time(ask), retries=3)
    ) == Pair(6)
    assert len(ask.prompts) == 2
    outcome = asyncio.run(
        jmend.repair_async("[1, 2, 3", prompt="Count.", retry_with=in_time(model("[2, 30]")))
    )
    assert (outcome.value, [each.verdict for each in outcome.attempts]) == (
        [1, 2, 30],
        ["review", "accept"],
    )
    with pytest.raises(TypeError, match="gate_async"):
        jmend.gate("[1", prompt="Count.", retry_with=in_time(ask))


def test_a_failing_callable_leaves_the_first_reply():
    outcome = jmend.repair("[1", prompt="Count.", retry_with=model())
    assert outcome.value == [1] and "IndexError" in outcome.attempts[1].error
    with pytest.raises(jmend.Refused) as refusal:
        asyncio.run(jmend.gate_async("[1", prompt="Count.", retry_with=in_time(model())))
    assert isinstance(refusal.value.__cause__, IndexError)


def test_an_interrupt_is_not_taken_for_a_failure():
    def interrupted(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jmend.loads("[1", prompt="Count.", retry_with=interrupted)
