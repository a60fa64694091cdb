import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.*;

/** Counts the pairs of a local SequenceFile, and prints that and the nanoseconds it took. */
public class Count {
  public static void main(String[] args) throws Exception {
    FileSplit split = new FileSplit(new Path(args[0]), 0, new File(args[0]).length(), new String[0]);
    Configuration conf = new Configuration();
    conf.setInt("io.file.buffer.size", 128 << 10);
    conf.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem");
    try (RecordReader<Object, Object> reader = new SequenceFileRecordReader<>(conf, split)) {
      long began = System.nanoTime(), pairs = 0;
      Object key = reader.createKey(), value = reader.createValue();
      while (reader.next(key, value)) {
        pairs++;
      }
      System.out.println(pairs + " " + (System.nanoTime() - began));
    }
  }
}
