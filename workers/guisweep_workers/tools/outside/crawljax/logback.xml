<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%relative %level %msg%n%ex{2}</pattern></encoder>
  </appender>
  <logger name="com.crawljax" level="INFO"/>
  <root level="WARN"><appender-ref ref="out"/></root>
</configuration>
