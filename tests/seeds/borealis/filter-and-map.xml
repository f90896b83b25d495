<borealis>
  <input stream="In"/><output stream="Low"/><output stream="Out"/>
  <box name="split" type="filter"><in stream="In"/><out stream="High"/><out stream="Low"/><parameter name="expression.0" value="a &gt; 2"/></box>
  <box name="scale" type="map"><in stream="High"/><out stream="Out"/>
    <parameter name="expression.0" value="a * 2"/><parameter name="output-field-name.0" value="b"/></box>
</borealis>
