<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set plain %}<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>{% endset %}
{% set slots = {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"} %}
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="Cutoff">
  <a:themeElements>
    <a:clrScheme name="Cutoff">
      {% for name, colour in dict(colours.theme, hlink=colours.accent, folHlink=colours.muted).items() %}
      {% set slot = slots.get(name, name) %}
      <a:{{ slot }}><a:srgbClr val="{{ colour[1:] | upper }}"/></a:{{ slot }}>
      {% endfor %}
    </a:clrScheme>
    <a:fontScheme name="Cutoff">
      {% for kind in ("major", "minor") %}
      <a:{{ kind }}Font>
        <a:latin typeface="Arial"/><a:ea typeface="Yu Gothic"/><a:cs typeface="Arial"/>
        <a:font script="Jpan" typeface="Yu Gothic"/><a:font script="Hang" typeface="Malgun Gothic"/>
        <a:font script="Hans" typeface="Microsoft YaHei"/><a:font script="Hant" typeface="Microsoft JhengHei"/>
      </a:{{ kind }}Font>
      {% endfor %}
    </a:fontScheme>
    <a:fmtScheme name="Cutoff">
      <a:fillStyleLst>{{ plain * 3 }}</a:fillStyleLst>
      <a:lnStyleLst>{% for n in (1, 2, 3) %}<a:ln w="{{ 9525 * n }}">{{ plain }}</a:ln>{% endfor %}</a:lnStyleLst>
      <a:effectStyleLst>{% for n in (1, 2, 3) %}<a:effectStyle><a:effectLst/></a:effectStyle>{% endfor %}</a:effectStyleLst>
      <a:bgFillStyleLst>{{ plain * 3 }}</a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
