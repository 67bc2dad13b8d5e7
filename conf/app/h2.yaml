# The web console of the H2 database, a real JVM app measured by JaCoCo.
url: http://127.0.0.1:{port}/
version: 2.3.232
install: >
  {python} -I {bundled}/fetch_maven.py com.h2database:h2:2.3.232
  8dae62d22db8982c3dcb3826edb9c727c5d302063a67eef7d63d82de401f07d3 {cache}/h2.jar
start: >
  exec java -XX:TieredStopAtLevel=1 -Dh2.bindAddress=127.0.0.1 -Duser.home={dir} -cp {cache}/h2.jar
  org.h2.tools.Server -web -webPort {port} -baseDir {dir} -ifNotExists -properties null
login:
  script:
    - submit: input[value=Connect]
      fields:
        input[name=url]: jdbc:h2:mem:demo;DB_CLOSE_DELAY=-1
  check: frame[name=header] >>> img[alt=Refresh]
exclude:
  # The login page can be told to connect anywhere, and to shut the server down.
  selectors: [form#login, "img[alt=Disconnect]"]
coverage:
  - jacoco: {classes: ["{cache}/h2.jar"]}
