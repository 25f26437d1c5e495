"""The ways in which people and feeds name a language."""

# ruff: noqa: SIM905

import re

# ISO 639-1, and the ISO 639-3 codes of large languages that it lacks.
_CODES = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo es
    et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg ki
    kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nd ne ng nl no nr nv
    ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th
    ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu ast bho ceb ckb gsw haw hsb kab mai nds
    pap pcm sah yue
""".split()
# Each code, then its ISO 639-2 and withdrawn codes, its English name and its own. Both written Norwegians are one.
_SPELLINGS = """
    af afr afrikaans, am amh amharic, ar ara arabic العربية, az aze azerbaijani, be bel belarusian беларуская,
    bg bul bulgarian български, bn ben bengali bangla, bs bos bosnian bosanski, ca cat catalan català,
    cs ces cze czech čeština, cy cym wel welsh cymraeg, da dan danish dansk, de deu ger german deutsch,
    el ell gre greek ελληνικά, en eng english, es spa spanish español espanol castellano, et est estonian eesti,
    eu eus baq basque euskara, fa fas per persian farsi فارسی, fi fin finnish suomi,
    fr fra fre french français francais, ga gle irish gaeilge, gl glg galician galego, gu guj gujarati, ha hau hausa,
    he heb iw hebrew עברית, hi hin hindi हिन्दी, hr hrv croatian hrvatski, hu hun hungarian magyar, hy hye arm armenian,
    id ind in indonesian, is isl ice icelandic íslenska, it ita italian italiano, ja jpn japanese 日本語,
    ka kat geo georgian, kk kaz kazakh, km khm khmer, kn kan kannada, ko kor korean 한국어, ku kur kurdish,
    lt lit lithuanian lietuvių, lv lav latvian latviešu, mk mkd mac macedonian, ml mal malayalam, mn mon mongolian,
    mr mar marathi, ms msa may malay, mt mlt maltese, my mya bur burmese, ne nep nepali,
    nl nld dut dutch flemish nederlands, no nor nb nob nn nno norwegian norsk, pa pan punjabi, pl pol polish polski,
    ps pus pashto, pt por portuguese português portugues, ro ron rum mo romanian română, ru rus russian русский,
    si sin sinhala, sk slk slo slovak slovenčina, sl slv slovenian slovene slovenščina, so som somali,
    sq sqi alb albanian shqip, sr srp serbian srpski српски, sv swe swedish svenska, sw swa swahili kiswahili,
    ta tam tamil, te tel telugu, th tha thai ไทย, tl tgl fil tagalog filipino, tr tur turkish türkçe turkce,
    uk ukr ukrainian українська, ur urd urdu اردو, uz uzb uzbek, vi vie vietnamese, yi yid ji yiddish,
    zh zho chi cmn chinese mandarin 中文
"""
_CODE_OF = {code: code for code in _CODES} | {
    spelling: spellings[0] for spellings in map(str.split, _SPELLINGS.split(",")) for spelling in spellings
}


def language_code(value: str | None) -> str | None:
    """The lower-case primary code: `de` from `de-AT`, `de_DE.UTF-8`, `deu`, `German` or `Deutsch`. Else None."""
    if not value:
        return None
    words = re.split(r"\s*[-_.,;(]", value[:60].strip().lower())[0].split()
    # Only a name may have a word before it, as in "British English".
    return _CODE_OF.get(words[-1]) if len(words) == 1 or (words and len(words[-1]) > 3) else None
