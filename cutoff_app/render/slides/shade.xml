{% import "render/slides/drawing.xml" as d with context %}
{# It lies within the chart, and so moves and stretches with it. #}
<c:userShapes xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" {{ d.namespaces() }}
  xmlns:cdr="http://schemas.openxmlformats.org/drawingml/2006/chartDrawing">
  <cdr:relSizeAnchor>
    <cdr:from><cdr:x>{{ ends[0] }}</cdr:x><cdr:y>{{ inner.top }}</cdr:y></cdr:from>
    <cdr:to><cdr:x>{{ ends[1] }}</cdr:x><cdr:y>{{ inner.bottom }}</cdr:y></cdr:to>
    <cdr:sp macro="" textlink="">
      <cdr:nvSpPr><cdr:cNvPr id="2" name="Shading"/><cdr:cNvSpPr/></cdr:nvSpPr>
      <cdr:spPr>{{ d.rectangle(inner) }}{{ d.fill(colours.accent, 0.12) }}{{ d.line("") }}</cdr:spPr>
    </cdr:sp>
  </cdr:relSizeAnchor>
</c:userShapes>
