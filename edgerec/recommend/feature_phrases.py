"""What each feature of the view and click models means, for an editor.

A phrase names what is measured and not which way, as each site learns for itself whether more of it helps.
"""

from edgerec.features.blend_inputs import CO_READS

_PHRASES = {
    "how many readers have chosen it lately": ("mixture", "popularity", "view_model", "constant"),
    "how much it was read in the last minutes": ("views_1m", "views_5m"),
    "how much it was read in the last hour": ("views_25m",),
    "how much it was read in the last several hours": ("views_3h", "views_12h"),
    "how much it has been read since it came out": ("lifetime_views",),
    "how often readers go on to it from other articles": ("onward_1m", "onward_5m", "onward_25m", "onward_3h"),
    "how often it is read right after the open article": ("next", "next_slow", "next_by_referrer"),
    "how often readers of the open article have read it": ("read_earlier",),
    "how it does with readers of the same articles": (
        "next_of_previous",
        *(f"co_read_{steps}" for steps in range(CO_READS)),
    ),
    "how it does in this reader's region": ("region", "region_slow"),
    "how it does on this kind of device": ("device",),
    "how it does with readers who came the same way": ("referrer", "route"),
    "how often it is read after this section": ("category",),
    "how close its subject is to the open article's": ("text_similarity",),
    "how well it fits this reader's interests": ("affinity",),
    "its age": ("age",),
    "whether it is new since this reader's last visit": ("new_since_last_visit",),
    "whether it is in the open article's section": ("same_category",),
    "how often this reader reads its section": ("category_habit",),
    "how far into the visit this reader is": ("visit_depth",),
    "how much this reader has read before": ("history_length",),
    "how long this reader has been away": ("time_away",),
    "how often its teaser is clicked": ("trend", "click_rate", "click_share"),
    "how much its teaser has been shown": ("showings", "never_shown"),
    "how long ago its teaser was first shown": ("since_first_shown",),
    "how long ago its teaser was last shown": ("since_last_shown",),
    "whether this reader has passed it over": ("times_skipped", "since_skipped"),
    "whether this reader has opened it before": ("was_read", "since_read"),
}
FEATURE_PHRASES = {feature: phrase for phrase, features in _PHRASES.items() for feature in features}
