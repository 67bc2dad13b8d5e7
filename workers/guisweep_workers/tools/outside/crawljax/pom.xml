<!-- Names the jars to fetch. OpenCV is left out: it is a gigabyte, and the default crawl has no use for it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>guisweep</groupId>
  <artifactId>crawl</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.crawljax</groupId>
      <artifactId>crawljax-core</artifactId>
      <version>5.2.3</version>
      <exclusions>
        <exclusion>
          <groupId>org.bytedeco</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
