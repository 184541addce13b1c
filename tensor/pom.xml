<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-tensor</artifactId>
  <description>Lazy fused tensors, dense linear algebra, FFT and NumPy files</description>

  <properties>
    <javacpp.version>1.5.13</javacpp.version>
    <openblas.version>0.3.31-${javacpp.version}</openblas.version>
    <!-- One platform's OpenBLAS is 20 MB, so only this machine's is fetched. -->
    <javacpp.platform>linux-x86_64</javacpp.platform>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>openblas</artifactId>
      <version>${openblas.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>openblas</artifactId>
      <version>${openblas.version}</version>
      <classifier>${javacpp.platform}</classifier>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>${javacpp.platform}</classifier>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.github.wendykierp</groupId>
      <artifactId>JTransforms</artifactId>
      <version>3.2</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>linux-arm64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <javacpp.platform>linux-arm64</javacpp.platform>
      </properties>
    </profile>
  </profiles>
</project>
