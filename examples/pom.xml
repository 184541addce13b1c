<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-examples</artifactId>
  <packaging>pom</packaging>
  <description>Single-file programs, which run from source and are compiled only for lint</description>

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
      <artifactId>weft-optim</artifactId>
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
  </dependencies>

  <properties>
    <errorprone.module.options>-Xep:DefaultPackage:OFF</errorprone.module.options>
  </properties>

  <build>
    <sourceDirectory>${project.basedir}</sourceDirectory>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-compile</id>
                <goals>
                  <goal>compile</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
