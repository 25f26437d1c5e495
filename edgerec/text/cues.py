"""Closed classes of words that show where a name starts and ends, and of what kind it is. All in lower case."""

# ruff: noqa: RUF001

import re


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLES = _words("""
    mr mrs ms miss dr prof professor sir dame lord lady president vice prime minister chancellor secretary senator
    sen rep representative gov governor mayor judge justice attorney gen general col colonel capt captain lt sgt
    officer detective king queen prince princess pope bishop rev chairman chairwoman chief executive ceo director
    coach leader speaker spokesman spokeswoman ambassador commissioner deputy president-elect mp herr herrn frau
""")
GERMAN_TITLE = re.compile(
    r"(präsident|minister|kanzler|chef|sprecher|trainer|meister|direktor|sekretär|leiter|kandidat|senator|gouverneur"
    r"|professor|autor|regisseur|könig|kaiser|papst|politiker|forscher|anwalt|richter|kapitän|general|manager"
    r"|sänger|spieler|gründer|führer|kommissar|premier)(in|en)?$|(vorsitzende|abgeordnete|experte)[nr]?$"
)
SPEECH = _words("""
    said says told added wrote asked explained argued announced sagte sagt erklärte erklärt betonte meinte meint
    schrieb so заявил заявила сказал сказала отметил отметила добавил добавила говорит считает
""")
LOCATIVES = _words("in near across outside nach aus bei nahe в во из под")
PARTICLES = _words("de del della da di du van von der den bin al el la le & фон де ван дер аль бен")
ABBREVIATIONS = _words("mr mrs ms dr prof st mt sen rep gov gen col capt lt sgt rev jr")
ORGANISATION_HEADS = _words("""
    inc corp corporation co company ltd llc plc group holdings bank university college school institute ministry
    department council committee commission agency association union party court parliament office service authority
    board bureau foundation fund society club fc airlines airways motors times post news journal press police army
    navy force museum hospital centre center church league organization organisation administration gmbh ag kg se
    universität institut partei verein zeitung банк университет институт партия совет министерство
""")
PLACE_HEADS = _words("""
    city county state states province island islands river lake sea ocean bay gulf mount mountain mountains valley
    street road avenue square park beach coast bridge airport republic kingdom district straße platz
""")
# Russian writes only the first word of such a name with a capital.
RUSSIAN_HEAD = re.compile(
    r"(област|кра[йяею]$|район|округ|республик|мор[еяю]|океан|остров|полуостров|залив|площад|улиц|проспект)"
    r"|(союз|университет|институт|парти|совет|комитет|комисси|банк|суд[аеу]?$|фонд|палат|дум[аыеу]$|служб|музе|театр)"
)
RUSSIAN_ADJECTIVE = re.compile(r"(ий|ый|ой|ая|ое|ие|ые|ого|ому|ом|ую|ей|его|ем|их|ых|им|ым)$")
RUSSIAN_SURNAME = re.compile(r"..(ов|ев|ёв|ин|енко|ук|ян|сон|ман|швили|дзе|ова|ева)$")

# Written with a capital, yet no name when they stand alone.
NOT_NAMES = _words("""
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december jan feb aug sept oct nov dec christmas easter internet web god tv pc dvd gdp
    dna ai ok pm gmt it id pr hiv aids i english british french german dutch spanish irish scottish welsh swiss
    greek polish swedish danish finnish turkish czech thai arab arabic european western eastern northern southern
    muslim islam islamic jewish jew catholic protestant hindu nazi soviet democrat democratic republican
    conservative liberal latino hispanic israeli iraqi saudi pakistani afghan american african mexican korean
    canadian italian russian ukrainian indian asian australian brazilian syrian iranian egyptian palestinian
    norwegian austrian christian cuban chinese japanese portuguese vietnamese lebanese euro dollar photo video
    update breaking watch live интернет бог сми ввп тв днк
""")
# Words that often open a sentence just before a name.
OPENERS = _words("""
    former last next earlier later today yesterday tomorrow now two three four five first second both following
    unlike ask see read meet watch thanks inside outside near behind beyond please dear late early
""")

GERMAN_DETERMINERS = _words("""
    der die das den dem des ein eine einen einem einer eines kein keine keinen keiner im am zum zur vom beim ins ans
    sein seine seinen seinem seiner seines ihr ihre ihren ihrem ihrer ihres mein meine meinen meiner unser unsere
    unseren unserer dieser diese dieses diesen diesem jede jeder jeden jedes alle allen aller viele vielen viel mehr
    wenig weniger etwas nichts zwei drei vier fünf sechs sieben acht neun zehn zwölf hundert tausend deren dessen
    als ohne einige einigen mehrere mehreren andere anderen beide beiden weitere weiteren pro per zu
""")
GERMAN_SUBJECTS = _words("ich er sie es wir man der die das ein eine")
# Nouns that a name may follow: kinds of place, firm and publication, and women's occupations.
GERMAN_KIND = re.compile(
    r"(stadt|dorf|gemeinde|bezirk|kreis|provinz|region|staat|insel|fluss|firma|konzern|hersteller|anbieter|betreiber"
    r"|unternehmen|gesellschaft|tochter|marke|verein|klub|club|sender|zeitung|magazin|agentur|portal|plattform)(e?s)?$"
    r"|...(er|t|d|og)in$"
)
GERMAN_NOUN_ENDING = re.compile(
    r"(ung|heit|keit|schaft|tion|sion|tät|ismus|nis|tum|ment|enz|anz|ik|ie|ur|ling|chen|ist|ent|ant|eur|innen|zeit|tag"
    r"|jahr|recht|kraft|werk|mittel|preis|stoff|arbeit|schutz|punkt|platz|raum|wahl|zahl|fall|gang|satz|zug|schlag|bau"
    r"|system|programm|markt|krieg|kampf|haus|geld|spiel|bild|amt|rat|plan|dienst|bericht|gericht|wert|stand|griff)"
    r"(e|en|n|s|es|se|sen|er|ern)?$|..(en|ern|eln|te|ge|se|be|de|che|fe|pe|me|re|ße)$|^(ver|ge|be|ent|er|un|an|auf|aus"
    r"|vor|über|ab|zu|ein|nach|mit|um|rück|wider)[a-zäöüß]{5}"
)
GERMAN_NOUNS = _words("""
    montag dienstag mittwoch donnerstag freitag samstag sonntag januar jänner februar märz april mai juni juli
    august september oktober november dezember anfang ende mitte jahr jahre monat woche tag nacht abend uhr prozent
    euro dollar pfund million meter kilometer grad mann männer frau kind kinder mensch mutter vater sohn tochter
    familie polizei staat stadt land länder welt geld zeit arbeit angst hilfe kritik druck platz teil grund folge
    frage sicht form höhe kraft recht krieg gewalt macht wasser feuer luft strom öl gas gold licht blut haus schule
    sport fußball kunst musik film foto bild buch bücher spiel sieg ziel erfolg schutz streit streik brand unfall
    hochwasser regen schnee sturm wetter sommer winter herbst frühling nord süd ost west bürger politiker forscher
    experten kunden nutzer mitarbeiter opfer täter schüler lehrer eltern wähler fans probleme beispiel zukunft
    kontakt einfluss spaß glück mut lust sinn wert interesse rolle haft schuld tod blick kauf bau start chef
    präsident minister partei firma bank markt preis zahl name weg ort art fall thema internet software auto autos
    zoll steuer lohn klima
""")
