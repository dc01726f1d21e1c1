{% import "render/slides/drawing.xml" as d with context %}
{% macro cells(tag, one, column, kind="num") %}
{% set values, letter = one.columns[column], one.letters[column] %}
<c:{{ tag }}><c:{{ kind }}Ref>
  <c:f>Sheet1!${{ letter }}$2:${{ letter }}${{ [values | length, 1] | max + 1 }}</c:f>
  <c:{{ kind }}Cache><c:ptCount val="{{ values | length }}"/>
    {% for value in values %}
    {% if value is not none %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ value }}</c:v></c:pt>{% endif %}
    {% endfor %}
  </c:{{ kind }}Cache>
</c:{{ kind }}Ref></c:{{ tag }}>
{% endmacro %}

{% macro font(size, colour, bold=0) %}
<c:txPr><a:bodyPr rot="0" vert="horz" wrap="none"/><a:lstStyle/><a:p>
  <a:pPr><a:defRPr lang="{{ language }}" sz="{{ size * 100 }}" b="{{ bold }}">{{ d.fill(colour) }}</a:defRPr></a:pPr>
</a:p></c:txPr>
{% endmacro %}

{% macro heading(paragraph) %}
<c:tx><c:rich><a:bodyPr/><a:lstStyle/>{{ d.paragraphs([paragraph]) }}</c:rich></c:tx>
{% endmacro %}

{% macro shown(name=0) %}
<c:showLegendKey val="0"/><c:showVal val="0"/><c:showCatName val="0"/>
<c:showSerName val="{{ name }}"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
{% endmacro %}

{% macro series(one, place) %}
{% set mark = one.series.mark %}
<c:ser>
  <c:idx val="{{ place }}"/><c:order val="{{ place }}"/>
  <c:tx><c:strRef><c:f>Sheet1!${{ one.letters[1] }}$1</c:f>
    <c:strCache><c:ptCount val="1"/><c:pt idx="0"><c:v>{{ one.name }}</c:v></c:pt></c:strCache>
  </c:strRef></c:tx>
  {% if mark == "bars" %}
  <c:spPr>{{ d.fill(one.colour, 0.7) }}</c:spPr><c:invertIfNegative val="0"/>
  {% elif mark == "points" %}
  <c:spPr>{{ d.line("") }}</c:spPr>
  <c:marker>
    <c:symbol val="{{ one.shape }}"/><c:size val="{{ 13 if one.shape == 'circle' else 11 }}"/>
    <c:spPr>{{ d.fill(one.colour) }}{{ d.line(colours.paper, 1.25) }}</c:spPr>
  </c:marker>
  {% else %}
  <c:spPr>{{ d.line(one.colour, 1.5, dash="sysDash") if mark == "guide" else d.line(one.colour, 2.75) }}</c:spPr>
  <c:marker><c:symbol val="none"/></c:marker>
  {% endif %}
  {% if one.label %}
  {% set point, position, lowered = one.label %}
  {% set is_own = one.colour == colours.accent %}
  <c:dLbls>
    <c:dLbl>
      <c:idx val="{{ point }}"/>
      <c:layout><c:manualLayout><c:x val="0"/><c:y val="{{ (lowered / box.height) | round(4) }}"/></c:manualLayout></c:layout>
      <c:spPr>{{ d.fill("") }}</c:spPr>
      {{ font(14 if mark == "points" else 12, one.colour if is_own else colours.muted, (mark == "points") | int) }}
      <c:dLblPos val="{{ position }}"/>{{ shown(1) }}
    </c:dLbl>
    {{ shown() }}
    <c:extLst>
      <c:ext uri="{CE6537A1-D6FC-4f65-9D91-7224C49458BB}" xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">
        <c15:showLeaderLines val="0"/>
      </c:ext>
    </c:extLst>
  </c:dLbls>
  {% endif %}
  {% if mark == "bars" and one.columns | length > 2 %}
  <c:errBars>
    <c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>
    {{ cells("plus", one, 2) }}{{ cells("minus", one, 3) }}<c:spPr>{{ d.line(colours.muted, 1.25) }}</c:spPr>
  </c:errBars>
  {% endif %}
  {{ cells("cat", one, 0, "str") + cells("val", one, 1) if categories else cells("xVal", one, 0) + cells("yVal", one, 1) }}
  {% if mark != "bars" %}<c:smooth val="0"/>{% endif %}
</c:ser>
{% endmacro %}

{% macro group(tag, are_bars) %}
{% set own = drawn | selectattr("series.mark", "==" if are_bars else "!=", "bars") | list %}
{% if own %}
<c:{{ tag }}>
  {{ caller() }}<c:varyColors val="0"/>
  {% for one in own %}{{ series(one, drawn.index(one)) }}{% endfor %}
  {% if tag == "barChart" %}<c:gapWidth val="{{ 55 if categories > 4 else 180 }}"/><c:overlap val="100"/>{% endif %}
  {% if tag == "lineChart" %}<c:marker val="1"/>{% endif %}
  <c:axId val="1"/><c:axId val="2"/>
</c:{{ tag }}>
{% endif %}
{% endmacro %}

{% macro axis(id, ticks) %}
{% set tag = "valAx" if ticks else "catAx" %}
<c:{{ tag }}>
  <c:axId val="{{ id }}"/>
  <c:scaling><c:orientation val="minMax"/>
    {% if ticks %}<c:max val="{{ ticks.high }}"/><c:min val="{{ ticks.low }}"/>{% endif %}
  </c:scaling>
  <c:delete val="0"/><c:axPos val="{{ 'b' if id == 1 else 'l' }}"/>
  {% if id == 2 %}
  <c:majorGridlines><c:spPr>{{ d.line(colours.rule, 0.5) }}</c:spPr></c:majorGridlines>
  {% elif across.text %}
  <c:title>{{ heading(across) }}<c:overlay val="0"/></c:title>
  {% endif %}
  <c:numFmt formatCode="{{ ticks.code if ticks else 'General' }}" sourceLinked="0"/>
  <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/>
  <c:spPr>{{ d.line(colours.muted if id == 1 else "") }}</c:spPr>{{ font(12, colours.muted) }}
  <c:crossAx val="{{ 3 - id }}"/><c:crosses val="autoZero"/>
  {% if ticks %}
  <c:crossBetween val="{{ 'between' if categories else 'midCat' }}"/><c:majorUnit val="{{ ticks.step }}"/>
  {% else %}
  <c:tickLblSkip val="{{ skip }}"/><c:noMultiLvlLbl val="1"/>
  {% endif %}
</c:{{ tag }}>
{% endmacro %}

{% set from_edges %}<c:xMode val="edge"/><c:yMode val="edge"/>{% endset %}
<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" {{ d.namespaces() }}>
  <c:roundedCorners val="0"/>
  <c:chart>
    <c:title>
      {{ heading(title) }}
      <c:layout><c:manualLayout>{{ from_edges }}<c:x val="0"/><c:y val="0"/></c:manualLayout></c:layout>
      <c:overlay val="0"/>
    </c:title>
    <c:autoTitleDeleted val="0"/>
    <c:plotArea>
      {% if categories %}
      {% call group("barChart", true) %}<c:barDir val="col"/><c:grouping val="clustered"/>{% endcall %}
      {% call group("lineChart", false) %}<c:grouping val="standard"/>{% endcall %}
      {% else %}
      <c:layout><c:manualLayout>
        <c:layoutTarget val="inner"/>{{ from_edges }}
        <c:x val="{{ inner.left }}"/><c:y val="{{ inner.top }}"/><c:w val="{{ inner.width }}"/><c:h val="{{ inner.height }}"/>
      </c:manualLayout></c:layout>
      {% call group("scatterChart", false) %}<c:scatterStyle val="lineMarker"/>{% endcall %}
      {% endif %}
      {{ axis(1, none if categories else x) }}{{ axis(2, y) }}<c:spPr>{{ d.fill("") }}</c:spPr>
    </c:plotArea>
    {% if has_legend %}
    <c:legend>
      <c:legendPos val="b"/>
      {% for one in drawn %}
      {% if one.label or not one.name %}
      <c:legendEntry><c:idx val="{{ loop.index0 }}"/><c:delete val="1"/></c:legendEntry>
      {% endif %}
      {% endfor %}
      <c:overlay val="0"/>{{ font(12, colours.ink) }}
    </c:legend>
    {% endif %}
    <c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/>
  </c:chart>
  <c:spPr>{{ d.fill("") }}{{ d.line("") }}</c:spPr>{{ font(12, colours.ink) }}
</c:chartSpace>
