<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-bench</artifactId>
  <description>Benchmarks of Weft beside its peers</description>

  <properties>
    <!-- The workloads are large even at their sizes for a CPU. -->
    <test.options/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-sparse</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-geometry</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-image</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-tensor</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-gnn</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-fem</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-optim</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Compiles the kernels that the tests launch for every GPU. -->
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
