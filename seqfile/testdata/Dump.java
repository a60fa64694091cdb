import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.*;

/** Writes FILE.txt for each FILE: its pairs as Hadoop reads them, in splits of 1,000 bytes. */
public class Dump {
  public static void main(String[] files) throws Exception {
    Configuration conf = new Configuration();
    for (String file : files) {
      StringBuilder text = new StringBuilder();
      long size = Files.size(Paths.get(file));
      for (long start = 0; start < size; start += 1000) {
        FileSplit split = new FileSplit(new Path(file), start, Math.min(1000, size - start), new String[0]);
        try (RecordReader<Object, Object> reader = new SequenceFileRecordReader<>(conf, split)) {
          Object key = reader.createKey(), value = reader.createValue();
          while (reader.next(key, value)) {
            text.append(key).append('\t').append(value).append('\n');
          }
        }
      }
      Files.writeString(Paths.get(file + ".txt"), text);
    }
  }
}
