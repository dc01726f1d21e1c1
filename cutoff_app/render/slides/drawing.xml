{# What the other templates are made of. Sizes come in points, and colours as "#rrggbb". #}
{% macro namespaces() %}
xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
{% endmacro %}

{% macro emu(points) %}{{ (points * 12700) | round | int }}{% endmacro %}

{% macro place(box) %}
<a:off x="{{ emu(box.left) }}" y="{{ emu(box.top) }}"/>
<a:ext cx="{{ emu(box.width) }}" cy="{{ emu(box.height) }}"/>
{% endmacro %}

{% macro fill(colour, opacity=1) %}
{% set tag = "schemeClr" if colours.name(colour) else "srgbClr" %}
{% if colour %}
<a:solidFill><a:{{ tag }} val="{{ colours.name(colour) or colour[1:] | upper }}">
  {% if opacity < 1 %}<a:alpha val="{{ (opacity * 100000) | int }}"/>{% endif %}
</a:{{ tag }}></a:solidFill>
{% else %}
<a:noFill/>
{% endif %}
{% endmacro %}

{% macro line(colour, width=0.75, tag="ln", dash="") %}
<a:{{ tag }} w="{{ emu(width) }}">{{ fill(colour) }}
  {% if dash %}<a:prstDash val="{{ dash }}"/>{% endif %}<a:round/>
</a:{{ tag }}>
{% endmacro %}

{% macro rectangle(box) %}
<a:xfrm>{{ place(box) }}</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
{% endmacro %}

{% macro frame(anchor="t", inset=0) %}
<a:bodyPr wrap="square" anchor="{{ anchor }}"
  {% for side in "ltrb" %} {{ side }}Ins="{{ emu(inset) }}"{% endfor %}><a:normAutofit/></a:bodyPr>
{% endmacro %}

{% macro paragraphs(all) %}
{% for one in all %}
<a:p>
  <a:pPr marL="0" indent="0" algn="{{ one.align }}">
    <a:lnSpc><a:spcPct val="100000"/></a:lnSpc>
    <a:spcBef><a:spcPts val="{{ 0 if loop.first else (one.before * 100) | int }}"/></a:spcBef>
    <a:spcAft><a:spcPts val="0"/></a:spcAft>
    <a:buNone/>
  </a:pPr>
  {% set style %} lang="{{ language }}" sz="{{ (one.size * 100) | int }}" b="{{ one.is_bold | int }}"{% endset %}
  {% if one.text %}
  <a:r><a:rPr{{ style }}>{{ fill(one.colour) if one.colour }}</a:rPr><a:t>{{ one.text }}</a:t></a:r>
  {% else %}
  <a:endParaRPr{{ style }}/>
  {% endif %}
</a:p>
{% else %}
<a:p><a:endParaRPr lang="{{ language }}" sz="1200"/></a:p>
{% endfor %}
{% endmacro %}

{% macro holder(one) %}
<p:nvPr>
  {% if one %}<p:ph{{ dict(one.element.ph.attrib) | xmlattr }}/>{% endif %}
</p:nvPr>
{% endmacro %}

{# For the master and its layouts #}

{% macro tree() %}
<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>
{% endmacro %}

{% macro art(id, box, colour, opacity=1) %}
<p:sp>
  <p:nvSpPr><p:cNvPr id="{{ id }}" name="Shape {{ id }}"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
  <p:spPr>{{ rectangle(box) }}{{ fill(colour, opacity) }}{{ line("") }}</p:spPr>
</p:sp>
{% endmacro %}

{% macro placeholder(id, name, type, index, box, size=0, colour="", anchor="t", bold=0) %}
<p:sp>
  <p:nvSpPr>
    <p:cNvPr id="{{ id }}" name="{{ name }}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
    <p:nvPr><p:ph{{ {"type": type or none, "idx": index or none} | xmlattr }}/></p:nvPr>
  </p:nvSpPr>
  <p:spPr>{{ rectangle(box) }}</p:spPr>
  <p:txBody>
    {{ frame(anchor) }}
    <a:lstStyle>
      {% if size %}
      <a:lvl1pPr marL="0" indent="0" algn="{{ 'r' if type == 'sldNum' else 'l' }}"><a:buNone/>
        <a:defRPr sz="{{ size * 100 }}" b="{{ bold }}">{{ fill(colour) }}</a:defRPr>
      </a:lvl1pPr>
      {% endif %}
    </a:lstStyle>
    <a:p>
      {% if type == "sldNum" %}{{ number("‹#›") }}{% else %}<a:r><a:t>{{ name }}</a:t></a:r>{% endif %}
    </a:p>
  </p:txBody>
</p:sp>
{% endmacro %}

{% macro number(text, size=0) %}
<a:fld id="{5B1F0C52-7A3E-4D19-9C64-2E8D41A7B0F3}" type="slidenum">
  <a:rPr{% if size %} sz="{{ size * 100 }}"{% endif %}/><a:t>{{ text }}</a:t>
</a:fld>
{% endmacro %}
