"""Messages and files in other systems' formats."""

RSS = b"""<rss version="2.0"><channel><title>Daily</title><item><title>Dam &amp; flood</title>
<link>/world/dam-123.html</link><guid isPermaLink="false">g1</guid><category>World</category>
<description>&lt;p&gt;Water &lt;b&gt;rose&lt;/b&gt;.&lt;/p&gt;</description></item></channel></rss>"""
BIG_READER = 2**55 + 1


def message(page=10, reader=BIG_READER, recs=None, team=None, **fields):
    simple = {"27": 1677, "25": page, "57": reader, "39": 5, "47": None, "7": False, "41": team}
    context = {"simple": simple, "lists": {"11": [3]}, "clusters": {"33": []}}
    return {"context": context, "recs": recs and {"ints": {"3": recs}}, **fields}


async def recommended(api, kind="recommendation_request", field="body", **fields):
    status, reply = await api.orp(kind, message(**fields), field)
    assert status == 200
    assert "\n" not in api.text
    assert len(reply["recs"]["ints"]["3"]) == len(reply["recs"]["floats"]["2"])
    return reply["recs"]["ints"]["3"]
