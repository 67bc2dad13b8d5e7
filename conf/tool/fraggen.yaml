# Crawljax, as FragGen: it tells states apart by their fragments. It takes no random seed.
_target_: guisweep_workers.tools.outside.OutsideTool
kinds: [web]
version: 5.2.3
install: |
  set -e
  cp {outside}/crawljax/fraggen.xml {outside}/crawljax/logback.xml \
    {outside}/crawljax/can_click.js {cache}
  mvn --batch-mode --quiet --file {cache}/fraggen.xml -Djavacpp.platform.host \
    -DincludeScope=runtime -DoutputDirectory=lib \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
  javac -proc:none -cp {cache}/lib/'*' -d {cache} {outside}/crawljax/Crawl.java
# The optimising compiler would take the cores from the browser.
command: >-
  exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.awt.headless=true
  -Dlogback.configurationFile={cache}/logback.xml
  -Dorg.bytedeco.javacpp.cachedir={cache}/native -cp {cache}:{cache}/lib/'*'
  Crawl {chromedriver} {devtools} {url} fraggen
ready: attached
needs: {programs: [java, javac, mvn]}
get: Install a JDK of version 11 or later, and Maven.
