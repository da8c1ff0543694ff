<annotations>
  <meta><task><labels><label><name>pen</name></label></labels></task></meta>
  <image id="0" name="desk.jpg" width="200" height="100">
    <box label="pen" xtl="10.00" ytl="20.00" xbr="50.00" ybr="50.00"><attribute name="score">0.9</attribute></box>
    <polyline label="edge" points="1,1;2,2"/>
    <box label="red cup" xtl="100" ytl="25" xbr="150" ybr="75"><attribute name="score">0.5</attribute></box>
  </image>
</annotations>
