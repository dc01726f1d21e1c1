{% import "render/slides/drawing.xml" as d with context %}
<p:sp {{ d.namespaces() }}>
  <p:nvSpPr>
    <p:cNvPr id="{{ id }}" name="{{ name }}"/>
    <p:cNvSpPr{% if text and not (holder or fill) %} txBox="1"{% endif %}/>{{ d.holder(holder) }}
  </p:nvSpPr>
  <p:spPr>
    {% if box %}{{ d.rectangle(box) }}{% endif %}
    {% if fill %}{{ d.fill(fill) }}{{ d.line(outline) }}{% endif %}
  </p:spPr>
  <p:txBody>
    {% if box %}
    {{ d.frame(anchor, inset) }}{{ d.paragraphs(text) }}
    {% else %}{# All but the size is the layout's. #}
    <a:bodyPr/>
    {% for one in text %}
    <a:p>
      {% if name == "Number" %}{{ d.number(one.text, one.size) }}{% else %}
      <a:r>
        <a:rPr lang="{{ language }}"{% if one.size %} sz="{{ (one.size * 100) | int }}"{% endif %}/>
        <a:t>{{ one.text }}</a:t>
      </a:r>
      {% endif %}
    </a:p>
    {% endfor %}
    {% endif %}
  </p:txBody>
</p:sp>
