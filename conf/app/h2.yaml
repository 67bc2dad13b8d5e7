# The web console of the H2 database, a real JVM app measured by JaCoCo.
url: http://127.0.0.1:{port}/
version: 2.3.232
install: >
  {python} -I {bundled}/fetch_maven.py com.h2database:h2:2.3.232
  8dae62d22db8982c3dcb3826edb9c727c5d302063a67eef7d63d82de401f07d3 {cache}/h2.jar
sandbox: auto
start: |
  echo '0=Memory|org.h2.Driver|jdbc:h2:mem:demo|sa' > {dir}/.h2.server.properties
  exec java -XX:TieredStopAtLevel=1 -Dh2.bindAddress=127.0.0.1 -Duser.home={dir} -cp {cache}/h2.jar \
    org.h2.tools.Server -web -webPort {port} -baseDir {dir} -ifNotExists -properties {dir}
exclude:
  # The first page can be told to connect to other servers, and to forget the database in memory.
  selectors: ["[name=url]", "[name=driver]", "[name=setting]", "[name=name]", "[value=Remove]"]
coverage:
  - jacoco: {classes: ["{cache}/h2.jar"]}
