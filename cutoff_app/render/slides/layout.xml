{% import "render/slides/drawing.xml" as d with context %}
<p:sldLayout {{ d.namespaces() }} preserve="1"
  {% if kind == "cover" %} type="title" showMasterSp="0"{% else %} userDrawn="1"{% endif %}>
  <p:cSld name="{{ name }}">
    <p:spTree>
      {{ d.tree() }}
      {% if kind == "cover" %}
      {{ d.art(2, Box(0, 0, 960, 372), colours.fill) }}
      {{ d.art(3, Box(0, 372, 960, 1), colours.accent) }}
      {% for height in (14, 34, 70, 120, 172, 208, 216, 196, 160, 120, 84, 56, 36, 22) %}
      {% set bar = Box(632 + 20 * loop.index0 + 6 * (loop.index > 9), 372 - height, 14, height) %}
      {{ d.art(10 + loop.index, bar, colours.on_fill, 0.7 if loop.index > 9 else 0.16) }}
      {% endfor %}
      {{ d.art(6, Box(811, 96, 2, 276), colours.on_fill) }}
      {{ d.placeholder(4, "Title", "ctrTitle", 0, title, 44, colours.on_fill, "b", 1) }}
      {{ d.placeholder(5, "Subtitle", "subTitle", 1, boxes.main, 16, colours.ink) }}
      {% else %}
      {{ d.placeholder(2, "Title", "title", 0, title) }}
      {% for role, box in boxes.items() %}
      {% set style = {"topic": (13, colours.accent, "b", 1), "source": (12, colours.muted, "ctr")} %}
      {{ d.placeholder(2 + loop.index, role | capitalize, "" if role == "main" else "body", roles[role], box, *style.get(role, ())) }}
      {% endfor %}
      {{ d.placeholder(20, "Number", "sldNum", 12, Box(880, 496, 32, 35), 12, colours.muted, "ctr") }}
      {% endif %}
    </p:spTree>
  </p:cSld>
  <p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>
</p:sldLayout>
