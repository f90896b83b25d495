<?xml version="1.0"?>
<!DOCTYPE borealis SYSTEM "never/fetched.dtd">
<borealis>
  <input stream="Readings" schema="Reading"/><output stream="Alerts" schema="Alert"/>
  <schema name="Reading"><field name="time" type="int"/><field name="room" type="int"/><field name="heat" type="double"/></schema>
  <box name="warm" type="filter"><in stream="Means"/><out stream="Alerts"/><parameter name="expression.0" value="room == 2"/></box>
  <box name="mean" type="aggregate"><in stream="Readings"/><out stream="Means"/>
    <parameter name="aggregate-function.0" value="avg(heat)"/><parameter name="aggregate-function-output-name.0" value="level"/>
    <parameter name="group-by" value="room"/><parameter name="window-size" value="4"/><parameter name="advance" value="2"/>
  </box>
</borealis>