"""The one-pass decoder must agree with the checks on every message."""

from contextlib import suppress
from urllib.parse import urlencode

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from support.kit import T0

from edgerec.domain.errors import BadInput
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.formats import native
from edgerec.formats.query import QueryParser
from edgerec.formats.validation import validator
from edgerec.reports.serving import GetRecommend
from edgerec.server.app import ROUTES
from edgerec.server.openapi import describe

LIMITS = Limits()
DECODER = native.Decoder(LIMITS)
REQUESTS, LOOKUPS = validator(Request, LIMITS), QueryParser(GetRecommend, LIMITS)
DESCRIPTION = describe(ROUTES, LIMITS)
BODY = DESCRIPTION["paths"]["/v1/events"]["post"]["requestBody"]["content"]["application/json"]["schema"]
DESCRIBED = Draft202012Validator(BODY | {"components": DESCRIPTION["components"]})
WORDS = ["a", "7", "0", "-1", "007", " a ", "é", "\0", "a,b", "like", "true", "1.0", "1e1", "+3", "null", "x" * 300]
words = st.sampled_from(WORDS) | st.text(max_size=3)
scalars = words | st.sampled_from([None, True, False, 0, 1, 7, -1, 0.5, 2.0, T0, T0 // 1000, 10**15])
values = scalars | st.lists(scalars, max_size=3)


def outcome(decode, *arguments):
    try:
        return repr(decode(*arguments))
    except BadInput as error:
        return str(error)


@st.composite
def events(draw):
    kind = draw(st.sampled_from(list(native.EVENT_TYPES)))
    names = st.sampled_from([*native.EVENT_TYPES[kind].__struct_fields__, "unknown"])
    required = {"shown": {"articles": ["a"]}, "interest": {"tag": "a"}}.get(kind, {"article": "a"})
    return {"type": kind, **required, **draw(st.dictionaries(names, values, max_size=2))}


@settings(max_examples=1500)
@given(events())
def test_an_event_decodes_as_the_checks_have_it(event):
    named = event if event.get("publisher") is not None else {**event, "publisher": "news"}
    assert outcome(DECODER.event, msgspec.json.encode(event), "news") == outcome(native.parse_event, named, LIMITS)


@settings(max_examples=500)
@given(events())
def test_an_event_that_is_accepted_is_valid_by_the_openapi_description(event):
    with suppress(BadInput):
        DECODER.event(msgspec.json.encode(event), "news")
        DESCRIBED.validate(event)


@settings(max_examples=1500)
@given(st.dictionaries(st.sampled_from(sorted(REQUESTS.fields.keys() - {"exclude"})), words.filter(bool), max_size=2))
def test_a_query_decodes_as_the_checks_have_it(query):
    decoded = outcome(lambda: LOOKUPS.parse(urlencode({"publisher": "news", **query})).request)
    assert decoded == outcome(REQUESTS.parse, query)


def test_a_clean_event_takes_the_one_pass():
    assert DECODER.clean_event(b'{"type": "view", "article": "a", "reader": "r", "time": %d}' % T0, "news").time == T0
