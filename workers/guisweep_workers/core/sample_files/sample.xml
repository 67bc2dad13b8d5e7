<?xml version="1.0" encoding="UTF-8"?>
<items>
  <item amount="1">quokka</item>
</items>
