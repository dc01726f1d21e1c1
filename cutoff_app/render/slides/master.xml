{% import "render/slides/drawing.xml" as d with context %}
<p:sldMaster {{ d.namespaces() }}>
  <p:cSld>
    <p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>
    <p:spTree>
      {{ d.tree() }}
      {{ d.art(2, Box(0, 0, 960, 7), colours.fill) }}
      {{ d.art(3, Box(48, 494, 864, 0.75), colours.ink, 0.16) }}
      {{ d.placeholder(4, "Title", "title", 0, title) }}
      {{ d.placeholder(5, "Text", "body", 1, area) }}
      {{ d.placeholder(6, "Number", "sldNum", 4, Box(880, 496, 32, 35), 12, colours.muted, "ctr") }}
    </p:spTree>
  </p:cSld>
  <p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" hlink="hlink" folHlink="folHlink"
    {% for n in range(1, 7) %} accent{{ n }}="accent{{ n }}"{% endfor %}/>
  <p:txStyles>
    {% macro font(size, kind, bold=0) %}
    <a:defRPr sz="{{ size * 100 }}" b="{{ bold }}">{{ d.fill(colours.ink) }}
      <a:latin typeface="+{{ kind }}-lt"/><a:ea typeface="+{{ kind }}-ea"/><a:cs typeface="+{{ kind }}-cs"/>
    </a:defRPr>
    {% endmacro %}
    <p:titleStyle>
      <a:lvl1pPr algn="l" eaLnBrk="1" hangingPunct="1"><a:buNone/>{{ font(24, "mj", 1) }}</a:lvl1pPr>
    </p:titleStyle>
    <p:bodyStyle>
      {% for level in range(1, 6) %}
      <a:lvl{{ level }}pPr marL="{{ d.emu(14 * level) }}" indent="{{ d.emu(-14) }}" eaLnBrk="1" hangingPunct="1">
        <a:spcBef><a:spcPts val="700"/></a:spcBef><a:buFont typeface="Arial"/><a:buChar char="•"/>
        {{ font(16 if level == 1 else 14, "mn") }}
      </a:lvl{{ level }}pPr>
      {% endfor %}
    </p:bodyStyle>
    <p:otherStyle><a:lvl1pPr>{{ font(16, "mn") }}</a:lvl1pPr></p:otherStyle>
  </p:txStyles>
</p:sldMaster>
