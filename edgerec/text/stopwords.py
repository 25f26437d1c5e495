"""Words that carry no subject, by language. They also tell languages apart.

The packaged lists score lower, and drop subjects such as "world" and "fire": docs/text.md has the figures.
"""

# ruff: noqa: RUF001

_LISTS = {
    "en": """a about above according across after again against ago all almost along already also although always am
        among amid an and another any anyone anything are around as at be became because become been before being
        below between both but by can cannot could did do does doing done down during each either else even ever every
        few for from further get gets getting go goes going got had has have having he her here hers herself him
        himself his how however i if in including instead into is it its itself just least less let like made make
        makes many may me meanwhile might more most mr mrs ms much must my myself neither never no nor not nothing now
        of off often on once one only onto or other others our ours out over own per perhaps rather really said same
        say saying says several shall she should since so some someone something still such than that the their theirs
        them themselves then there these they this those though through thus to told too toward towards under until up
        upon us very via vs was we well were what whatever when where whether which while who whom whose why will with
        within without would yes yet you your yours despite don't doesn't didn't isn't aren't wasn't weren't won't
        can't couldn't wouldn't shouldn't hasn't haven't i'm i've i'd i'll we're we've we'll you're you've you'll
        they're they've it's that's there's here's what's he's she's let's who's""",
    "de": """ab aber alle allem allen aller allerdings alles als also am an andere anderem anderen anderer anderes auch
        auf aus außerdem bei beide beiden beim bereits bin bis bisher bist da dabei dadurch dafür dagegen daher damit
        danach dann daran darauf darin darüber darum das dass daß davon dazu dem den denen denn dennoch der deren
        derzeit des deshalb dessen die dies diese diesem diesen dieser dieses doch dort du durch eben ein eine einem
        einen einer eines einige einigen einmal er erst es etwa etwas euch für ganz gab gar geben gegen gegenüber geht
        gewesen gibt habe haben hat hatte hatten hätte hätten hier hin hinter ich ihm ihn ihnen ihr ihre ihrem ihren
        ihrer ihres im immer in indem ins ist ja je jede jedem jeden jeder jedes jedoch jene jetzt kann kein keine
        keinen keiner können könne könnte könnten konnte konnten laut lassen machen macht mal man mehr mehrere mein
        meine mich mir mit muss müssen musste nach nachdem neben nein nicht nichts nie noch nun nur ob obwohl oder oft
        ohne rund sagt sagte schon sehr sei seien sein seine seinem seinen seiner seines seit selbst sich sie sind so
        sogar solche soll sollen sollte sollten sondern sowie trotz über um und uns unser unsere unter viel viele
        vielen vom von vor während war wäre waren warum was wegen weil weiter weitere welche welcher wenn wer werde
        werden wie wieder will wir wird wo wohl wollen wollte worden wurde wurden würde würden zu zudem zum zur zwar
        zwischen""",
    "ru": """а без более больше будет будто будут бы был была были было быть в вам вас ведь весь во вот впрочем все
        всего всегда всех всей вы где да даже для до должен другие других другой его ее ей ему если есть еще же за
        заявил заявила затем здесь и из или им именно их к как какие какой когда кого которая которого которое которой
        котором которую которые который которым которых кроме кто куда ли либо лишь между менее меня мне много могут
        может можно мой мы на над надо нам нас наш наша наши не него нее ней нем несколько нет ни нибудь никогда ним
        них ничего но ну о об один одна однако около он она они оно от очень перед по под пока после потом потому
        почему почти поэтому при про против раз ранее с сам свое своего своей своем свои своим своих свой свою себе
        себя сейчас сказал сказала словам со сообщает сообщил согласно среди стал стала стали стало так также такие
        таким такое такой там те тебя тем теперь то тогда того тоже только том тот тут ты у уже хотя чего чем через
        что чтобы эта эти этим этих это этого этой этом этот эту я является""",
    "fr": """à après au aussi aux avait avec ce ces cette comme dans de depuis des du elle en entre est et été être il
        ils je la le les leur lui mais ne nous on ont ou où par pas plus pour que qui sa sans se selon ses son sont sous
        sur tout un une vous""",
    "es": """a al como con cuando de del desde el ella en entre era es esta está este fue ha han hasta hay la las le lo
        los más muy no para pero por que se según ser sin sobre son su sus también tras un una y ya""",
    "it": """a ai al alla alle anche che chi come con da dal dalla dei del della delle di dopo e è gli ha hanno i il in
        la le lo ma nel nella non per più questo se si sono stato su sua sul sulla suo tra un una uno""",
    "pt": """a à ao aos após as com como da das de do dos e é ela ele em entre está foi já mais mas na não nas no nos o
        os ou para pela pelo por que são se sem ser seu sobre sua também tem um uma""",
    "nl": """aan al als bij dan dat de deze die dit door een en er geen haar had hebben heeft het hij ik in is maar met
        na naar niet nog of om ook op over te tegen tot uit van voor was werd wordt worden ze zich zijn""",
    "uk": """а або але без би був була були було буде в вже від він вона вони все для до є же з за і із її їх його й
        коли на не ні під після по при про та так також те ти у це цей через що щоб як яка який які""",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
