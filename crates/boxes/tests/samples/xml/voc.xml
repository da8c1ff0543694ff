<?xml version="1.0"?>
<!DOCTYPE annotation>
<annotation verified="yes">
  <filename>desk.jpg</filename>
  <size><height>100</height><width>200</width></size>
  <object>
    <part><name>cap</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>
    <name><![CDATA[pen]]></name>
    <difficult>Unspecified</difficult>
    <bndbox><ymax>50</ymax><xmax>50.0</xmax><ymin> 20 </ymin><xmin>10</xmin></bndbox>
  </object>
  <!-- a comment -->
  <object>
    <name>red&#32;cup</name>
    <bndbox><xmin>100</xmin><ymin>25</ymin><xmax>150</xmax><ymax>75</ymax></bndbox>
  </object>
</annotation>
