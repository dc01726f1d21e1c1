{% import "render/slides/drawing.xml" as d with context %}
{# A logo is sure to show only on white, so it brings its own. #}
<p:spTree {{ d.namespaces() }}>
  {{ d.art(id, box.less(-4, -4, -4, -4), "#ffffff") }}
  <p:pic>
    <p:nvPicPr>
      <p:cNvPr id="{{ id + 1 }}" name="{{ name }}" descr="{{ name }}"/>
      <p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr userDrawn="1"/>
    </p:nvPicPr>
    <p:blipFill><a:blip r:embed="{{ link }}"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>
    <p:spPr>{{ d.rectangle(box) }}</p:spPr>
  </p:pic>
</p:spTree>
