"""The built-in gazetteer and common given names. Commas part the entries, and `|` the aliases of one."""

# ruff: noqa: RUF001, SIM905

_PLACES = """
    United States|US|U.S.|USA|U.S.A.|America|United States of America, United Kingdom|UK|U.K.|Britain|Great Britain,
    England, Scotland, Wales, Ireland, Northern Ireland, France, Germany, Italy, Spain, Portugal, Netherlands,
    Belgium, Luxembourg, Switzerland, Austria, Poland, Czech Republic|Czechia, Slovakia, Hungary, Romania, Bulgaria,
    Greece, Turkey, Cyprus, Malta, Serbia, Croatia, Slovenia, Bosnia, Kosovo, Albania, Sweden, Norway, Denmark,
    Finland, Iceland, Estonia, Latvia, Lithuania, Russia, Ukraine, Belarus, Moldova, Georgia, Armenia, Azerbaijan,
    Kazakhstan, China, Japan, India, Pakistan, Afghanistan, Bangladesh, Nepal, Sri Lanka, Myanmar, Thailand,
    Vietnam, Malaysia, Singapore, Indonesia, Philippines, Taiwan, North Korea, South Korea, Korea, Australia, New
    Zealand, Iran, Iraq, Syria, Lebanon, Israel, Palestine, Gaza, Saudi Arabia, Yemen, Qatar, Kuwait, Egypt, Libya,
    Tunisia, Algeria, Morocco, Sudan, Ethiopia, Somalia, Kenya, Nigeria, Ghana, Mali, Congo, Uganda, Zimbabwe, South
    Africa, Canada, Mexico, Cuba, Haiti, Brazil, Argentina, Chile, Peru, Colombia, Venezuela, Europe, Asia, Africa,
    North America, South America, Latin America, Middle East, Antarctica, Arctic, Atlantic, Pacific, Mediterranean,
    London, Paris, Berlin, Madrid, Rome, Brussels, Amsterdam, Vienna, Warsaw, Prague, Budapest, Athens, Istanbul,
    Ankara, Moscow, Kyiv|Kiev, Stockholm, Oslo, Helsinki, Dublin, Geneva, Munich, Barcelona, Manchester, Liverpool,
    Edinburgh, Beijing, Shanghai, Hong Kong, Tokyo, Seoul, Delhi, Mumbai, Bangkok, Sydney, Melbourne, Dubai, Tehran,
    Baghdad, Damascus, Jerusalem, Kabul, Cairo, Toronto, Washington, New York, New York City, Los Angeles, San
    Francisco, Chicago, Boston, Houston, Miami, Seattle, Detroit, Atlanta, Philadelphia, Las Vegas, Hollywood,
    California, Texas, Florida, Ohio, Michigan, Virginia, Arizona, Colorado, Alaska, Hawaii, Pennsylvania,
    Deutschland, Österreich, Schweiz, Frankreich, Italien, Spanien, Großbritannien, Schottland, Irland, Niederlande,
    Belgien, Luxemburg, Polen, Tschechien, Slowakei, Ungarn, Rumänien, Bulgarien, Griechenland, Türkei, Zypern,
    Serbien, Kroatien, Slowenien, Schweden, Norwegen, Dänemark, Finnland, Estland, Lettland, Litauen, Russland,
    Indien, Nordkorea, Südkorea, Indonesien, Philippinen, Australien, Neuseeland, Irak, Syrien, Libanon,
    Saudi-Arabien, Jemen, Katar, Ägypten, Libyen, Tunesien, Marokko, Kenia, Südafrika, Kanada, Mexiko, Kuba,
    Brasilien, Argentinien, Kolumbien, Europa, Asien, Afrika, Amerika, Nordamerika, Südamerika, Vereinigte
    Staaten|Vereinigten Staaten, Mittelmeer, Nordsee, Ostsee, Atlantik, Pazifik, Alpen, Rhein, Donau, Elbe, Bayern,
    Sachsen, Hessen, Thüringen, Brandenburg, Niedersachsen, Nordrhein-Westfalen|NRW, Baden-Württemberg,
    Rheinland-Pfalz, Schleswig-Holstein, Saarland, Tirol, Kärnten, Steiermark, Hamburg, München, Köln, Frankfurt,
    Stuttgart, Düsseldorf, Dortmund, Bremen, Dresden, Leipzig, Hannover, Nürnberg, Bonn, Wien, Graz, Linz, Salzburg,
    Innsbruck, Zürich, Bern, Basel, Genf, Brüssel, Rom, Mailand, Athen, Prag, Warschau, Moskau, Kiew, Peking,
    Hongkong, Tokio, Kairo, Teheran, Kalifornien, Россия|РФ|Российская Федерация, США|Соединенные Штаты, Америка,
    Украина, Белоруссия|Беларусь, Казахстан, Узбекистан, Грузия, Армения, Азербайджан, Молдавия, Литва, Латвия,
    Эстония, Польша, Чехия, Венгрия, Германия|ФРГ, Франция, Италия, Испания, Великобритания|Британия, Англия,
    Шотландия, Ирландия, Австрия, Швейцария, Швеция, Норвегия, Финляндия, Греция, Сербия, Турция, Израиль, Сирия,
    Ирак, Иран, Египет|Египта, Афганистан, Пакистан, Индия, Китай|КНР, Япония, Южная Корея, Северная Корея|КНДР,
    Австралия, Канада, Мексика, Бразилия, Европа, Азия, Африка, Ближний Восток, Сибирь, Урал, Кавказ, Крым, Москва,
    Санкт-Петербург|Петербург, Новосибирск, Екатеринбург, Казань, Сочи, Владивосток, Киев, Минск, Лондон, Париж,
    Берлин, Рим, Брюссель, Вашингтон, Нью-Йорк, Пекин, Токио, Гонконг
"""

_ORGANISATIONS = """
    United Nations|UN|U.N., European Union|EU, NATO|Nato, European Commission, European Parliament, European Central
    Bank|ECB, International Monetary Fund|IMF, World Bank, World Health Organization|WHO, OPEC, OECD, UNESCO,
    Federal Reserve|Fed, White House, Congress, Senate, Supreme Court, Pentagon, Kremlin, FBI, CIA, NSA, NASA|Nasa,
    FIFA|Fifa, UEFA|Uefa, NFL, NBA, BBC, CNN, Reuters, Associated Press, Bloomberg, New York Times, Washington Post,
    Google, Apple, Microsoft, Amazon, Facebook, Twitter, Instagram, YouTube, TikTok, Netflix, OpenAI, IBM, Intel,
    Nvidia, Oracle, Yahoo, Samsung, Sony, Huawei, Nokia, Tesla, Uber, Boeing, Airbus, Toyota, Ford, General Motors,
    Volkswagen|VW, BMW, Daimler, Mercedes, Audi, Porsche, Opel, Siemens, Bosch, SAP, Lufthansa, Disney, Walmart,
    Pfizer, Goldman Sachs, Hamas, Taliban, Vereinte Nationen|Vereinten Nationen|UNO|Uno, Europäische
    Union|Europäischen Union, EU-Kommission, EZB, IWF, Bundestag, Bundesrat, Bundeswehr, Bundesbank, Deutsche
    Bank|Deutschen Bank, Deutsche Bahn|Deutschen Bahn, Telekom, CDU, CSU, SPD, FDP, AfD, Grüne|Grünen, ÖVP, SPÖ,
    FPÖ, ARD, ZDF, ORF, DFB, Bayern München|FC Bayern, Borussia Dortmund|BVB, Kreml, ООН, НАТО,
    Евросоюз|ЕС|Европейский союз, Еврокомиссия, МВФ, Госдума|Государственная дума, Совет Федерации, Кремль, МИД,
    МВД, МЧС, ФСБ, Минобороны, Минфин, Центробанк|ЦБ, Газпром, Роснефть, Сбербанк, Яндекс, Аэрофлот, Роскосмос,
    ТАСС, Белый дом, Пентагон
"""

BUILT_IN = {
    kind: [" ".join(entry.split()) for entry in entries.split(",")]
    for kind, entries in (("place", _PLACES), ("organisation", _ORGANISATIONS))
}

GIVEN_NAMES = """
    aaron adam ahmed alan albert alex alexander alexandra ali alice amanda amy andrea andreas andrew andy angela
    anna anne anthony antonio barack barbara ben benjamin bernd bernie bill bob boris brian bruce carl carlos carol
    catherine charles charlie chris christian christine christoph christopher claire claudia dan daniel dave david
    dennis diana dieter dirk donald edward elizabeth elon emily emma emmanuel eric eva felix florian francis
    françois frank franz fred friedrich gary georg george gerhard greg günter hannah hans harry heinz helen helmut
    henry hillary horst ian jack jacob james jan jane jason jean jeff jennifer jens jeremy jessica jim jimmy joachim
    joe johann johannes john jonathan jörg josé josef joseph josh juan julia julian jürgen justin karen karl kate
    katharina katrin keith kevin kim klaus kurt larry laura lena leo linda lisa louis lucy luis lukas manfred manuel
    marc marco margaret maria marie mario mark markus martin mary matt matthew matthias max michael michelle mike
    mohammed monika nancy nick nicolas nicole olaf oliver otto pablo patrick paul pedro peter petra philip philipp
    pierre rachel rainer ralf rebecca richard rick robert roger ron ryan sabine sam samuel sandra sara sarah scott
    sean sebastian simon sophie stefan stephan stephen steve steven susan susanne ted theresa thomas tim tobias tom
    tony ulrich ursula uwe victor vladimir walter werner wilhelm william wladimir wolfgang александр алексей
    анатолий ангела андрей анна антон артем барак борис вадим валентина валерий василий виктор виталий владимир
    вячеслав геннадий георгий григорий денис джеймс джо джон джордж дмитрий дональд дэвид евгений екатерина елена
    иван игорь илья ирина кирилл константин леонид майкл максим марина мария марк михаил наталья никита николай олег
    ольга павел петр питер пол ричард роберт роман светлана сергей татьяна томас уильям федор юлия юрий
""".split()
