<!-- Names the jars to fetch for FragGen: Crawljax, and of JavaCV's gigabyte only OpenCV. -->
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
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>opencv-platform</artifactId>
      <version>4.6.0-1.5.8</version>
    </dependency>
  </dependencies>
</project>
