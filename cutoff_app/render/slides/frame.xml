{% import "render/slides/drawing.xml" as d with context %}
{# A table, or the link to a chart. #}
{% set kind = "chart" if link else "table" %}
<p:graphicFrame {{ d.namespaces() }}>
  <p:nvGraphicFramePr>
    <p:cNvPr id="{{ id }}" name="{{ kind | capitalize }}" descr="{{ about }}"/>
    <p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>{{ d.holder(holder) }}
  </p:nvGraphicFramePr>
  <p:xfrm>{{ d.place(box) }}</p:xfrm>
  <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/{{ kind }}">
    {% if link %}
    <c:chart xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" r:id="{{ link }}"/>
    {% else %}
    <a:tbl>
      <a:tblPr firstRow="1"/>
      <a:tblGrid>{% for width in table.widths %}<a:gridCol w="{{ d.emu(width) }}"/>{% endfor %}</a:tblGrid>
      {% for line in table.lines %}
      {% set place = loop.index0 %}
      <a:tr h="{{ d.emu(line.height) }}">
        {% for cell in line.cells %}
        {% set left, right = table.margins[loop.index0] %}
        <a:tc>
          <a:txBody><a:bodyPr/>{{ d.paragraphs(cell) }}</a:txBody>
          <a:tcPr anchor="{{ 'ctr' if place else 'b' }}" marL="{{ d.emu(left) }}" marR="{{ d.emu(right) }}"
            marT="{{ d.emu(4) }}" marB="{{ d.emu(4) }}">
            {{ d.line("", tag="lnL") }}{{ d.line("", tag="lnR") }}
            {{ d.line(["", colours.ink, colours.rule][[place, 2] | min], 1.25 if place == 1 else 0.75, tag="lnT") }}
            {{ d.line(colours.rule if place else colours.ink, 0.75 if place else 1.25, tag="lnB") }}
            {{ d.fill(colours.accent if line.is_marked or loop.index0 == table.marked else "", 0.09) }}
          </a:tcPr>
        </a:tc>
        {% endfor %}
      </a:tr>
      {% endfor %}
    </a:tbl>
    {% endif %}
  </a:graphicData></a:graphic>
</p:graphicFrame>
