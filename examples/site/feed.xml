<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>The Example Post</title>
  <language>en</language>
  <item>
    <guid isPermaLink="false">harbour</guid>
    <link>harbour.html</link>
    <title>Harbour reopens after the storm</title>
    <description>Ferries sail again from Monday, a week after the storm tore up the outer quay.</description>
  </item>
  <item>
    <guid isPermaLink="false">comet</guid>
    <link>comet.html</link>
    <title>A rare comet will be visible tonight</title>
    <description>Astronomers say to look north-west an hour after sunset.</description>
  </item>
  <item>
    <guid isPermaLink="false">cup</guid>
    <link>cup.html</link>
    <title>Rovers win the cup on penalties</title>
    <description>The final stayed goalless until the keeper saved twice in the shoot-out.</description>
  </item>
  <item>
    <guid isPermaLink="false">trams</guid>
    <link>trams.html</link>
    <title>Council backs the tram extension</title>
    <description>Work on the line to the hospital is to begin in spring.</description>
  </item>
</channel>
</rss>
