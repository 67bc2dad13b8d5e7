/** Runs one of two methods, for the agent to record. */
public class Notes {
  public static void main(String[] arguments) {
    System.out.println(arguments[0].equals("open") ? open() : save());
  }

  static int open() {
    return 1;
  }

  static int save() {
    return 2;
  }
}
