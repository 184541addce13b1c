<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-spark</artifactId>
  <description>Weft in the tasks of Apache Spark</description>

  <properties>
    <test.spark.home>${project.build.directory}/spark-home</test.spark.home>
    <!-- spark-submit opens these for a driver. -->
    <test.options>
      -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --sun-misc-unsafe-memory-access=allow
      --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
    </test.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
      <version>4.3.0</version>
      <scope>provided</scope>
      <exclusions>
        <!-- A third of the download, for stores on disk that the tests do not use. -->
        <exclusion>
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- The launcher puts the jars in target itself on its class path, which has no Spark. -->
          <outputDirectory>${project.build.directory}/jars</outputDirectory>
        </configuration>
        <executions>
          <execution>
            <id>default-jar</id>
            <configuration>
              <excludes>
                <exclude>dev/weft/spark/example/**</exclude>
              </excludes>
              <archive>
                <!-- Spark's jars cannot be modules, so this one has no descriptor. -->
                <manifestEntries>
                  <Automatic-Module-Name>dev.weft.spark</Automatic-Module-Name>
                </manifestEntries>
              </archive>
            </configuration>
          </execution>
          <execution>
            <id>example</id>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>example</classifier>
              <includes>
                <include>dev/weft/spark/example/**</include>
              </includes>
              <archive>
                <manifest>
                  <mainClass>dev.weft.spark.example.CreditRisk</mainClass>
                </manifest>
              </archive>
            </configuration>
          </execution>
          <execution>
            <id>tests</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries</id>
            <phase>none</phase>
          </execution>
          <!-- An installation of Spark for the tests' executors, apart from the other modules' libraries. -->
          <execution>
            <id>test-libraries</id>
            <phase>process-test-classes</phase>
            <configuration>
              <includeScope>provided</includeScope>
              <outputDirectory>${test.spark.home}/jars</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <!-- On the class path, since Spark's jars cannot be modules. -->
          <legacyMode>true</legacyMode>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkCount>1</forkCount>
          <!-- Here and not in a file, since core's test jar has the one that JUnit reads. -->
          <properties>
            <configurationParameters>
              junit.jupiter.extensions.autodetection.enabled = false
              junit.jupiter.testclass.order.default = org.junit.jupiter.api.ClassOrderer$OrderAnnotation
              junit.jupiter.execution.timeout.default = 3 m
            </configurationParameters>
          </properties>
          <environmentVariables>
            <SPARK_HOME>${test.spark.home}</SPARK_HOME>
            <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
            <SPARK_SCALA_VERSION>2.13</SPARK_SCALA_VERSION>
            <WEFT_DEVICE/>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
