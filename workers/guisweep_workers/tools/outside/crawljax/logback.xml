<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%relative %level %msg%n%ex{2}</pattern></encoder>
  </appender>
  <logger name="com.crawljax" level="INFO"/>
  <logger name="com.crawljax.clickabledetection" level="WARN"/>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>
